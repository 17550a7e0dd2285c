#include "runtime/worker/pipeline_folders.h"

#include <algorithm>

#include "base/ranges.h"
#include "base/text.h"
#include "runtime/worker/served_pipeline.h"

namespace binwake::worker {
namespace {

namespace fs = std::filesystem;

// Editors and Kubernetes keep their own files under hidden names.
bool has_pipeline_file_name(const fs::path& path) {
  const std::string name = to_lower(path.filename().string());
  return !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"));
}

// Throws fs::filesystem_error.
std::vector<fs::path> list_pipeline_files(const fs::path& path) {
  if (fs::is_regular_file(path)) {
    return {path};
  }
  std::vector<fs::path> files;
  // A folder that has gone may be a lost mount, so listing it fails. A missing file was
  // removed.
  if (fs::exists(path) || !has_pipeline_file_name(path)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      std::error_code error;
      if (has_pipeline_file_name(entry.path()) && entry.is_regular_file(error)) {
        files.push_back(entry.path());
      }
    }
  }
  return files;
}

}  // namespace

PipelineFolders::PipelineFolders(std::vector<std::string> paths, const config::WorkerConfig& worker,
                                 ClusterState& cluster_state, Log& log)
    : paths_(std::move(paths)), worker_(worker), cluster_state_(cluster_state), log_(log) {
  apply(read_contents().value_or(Contents()));
  watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

std::optional<PipelineFolders::Contents> PipelineFolders::read_contents() {
  Contents contents;
  for (const std::string& path : paths_) {
    try {
      for (const fs::path& file : list_pipeline_files(path)) {
        contents.try_emplace(fs::absolute(file).lexically_normal().string());
      }
    } catch (const fs::filesystem_error& error) {
      log_.warn_once("cannot list {}: {}. Until it can, the files' pipelines stay as they are",
                     path, error.code().message());
      return std::nullopt;
    }
  }
  for (auto& [path, content] : contents) {
    try {
      content.text = config::read_text_file(path);
    } catch (const Error& error) {
      content.error = error.what();
    }
  }
  return contents;
}

void PipelineFolders::watch(const std::stop_token& stop) {
  constexpr Millis kPeriod{1000};
  Clock clock;
  std::optional<Contents> previous;
  for (clock.sleep(kPeriod, stop); !stop.stop_requested(); clock.sleep(kPeriod, stop)) {
    // A file that is half written may lack its masks, so a change has to last from poll to poll.
    std::optional<Contents> contents = read_contents();
    if (contents && contents == previous) {
      apply(*contents);
    }
    previous = std::move(contents);
  }
}

void PipelineFolders::apply(const Contents& contents) {
  Files files;
  std::map<std::string, std::vector<PipelineFile>> by_name;
  for (const auto& [path, content] : contents) {
    // A broken file is read again, since what it lacks may be a secret's file.
    const bool is_settled =
        files_.contains(path) && files_.at(path).problem.empty() && applied_.at(path) == content;
    const PipelineFile& file = files[path] =
        is_settled ? files_.at(path) : read_file(path, content);
    if (!file.problem.empty() && file.problem != find_or(files_, path).problem) {
      log_.error("cannot use {}: {}", path, on_one_line(file.problem));
    }
    by_name[file.config.at("name")].push_back(file);
  }
  files_ = std::move(files);
  applied_ = contents;
  std::map<std::string, PipelineFile> chosen;
  for (const auto& [name, rivals] : by_name) {
    chosen[name] = choose(name, rivals);
  }
  publish(chosen);
}

PipelineFile PipelineFolders::read_file(const std::string& path, const Content& content) {
  if (!content.error.empty()) {
    return broken_file(path, content.error);
  }
  try {
    const config::native::Values values = parse_served_pipeline(content.text, path);
    const config::native::Pipeline pipeline =
        read_served_pipeline(values, PipelineOrigin::kFile, worker_, log_);
    const std::string name = pipeline.name.empty() ? fs::path(path).stem().string() : pipeline.name;
    return {path, pipeline_config(name, values, pipeline), values};
  } catch (const std::exception& error) {
    return broken_file(path, message_of(error).in(FrontEnd::kPipeline).text());
  }
}

// The file's last good version goes on running.
PipelineFile PipelineFolders::broken_file(const std::string& path, std::string problem) const {
  PipelineFile file =
      find_or(files_, path, {path, empty_pipeline_config(fs::path(path).stem().string())});
  file.problem = std::move(problem);
  return file;
}

// Of several files with one name, only the file that already runs may go on.
PipelineFile PipelineFolders::choose(const std::string& name,
                                     const std::vector<PipelineFile>& rivals) const {
  std::vector<PipelineFile> usable = rivals;
  std::erase_if(usable, [](const PipelineFile& each) { return each.values.empty(); });
  if (usable.size() < 2) {
    return usable.empty() ? rivals[0] : usable[0];
  }
  const auto earlier = find_or(published_, name);
  const auto running = std::ranges::find_if(usable, [&](const PipelineFile& each) {
    return earlier && !earlier->values.empty() && earlier->path == each.path;
  });
  PipelineFile file = running == usable.end()
                          ? PipelineFile{usable[0].path, empty_pipeline_config(name)}
                          : *running;
  file.problem = fmt::format("{} have the same name, {}. Give each file a name of its own",
                             join(map_to_vector(usable, &PipelineFile::path), " and "), name);
  if (!earlier || earlier->problem != file.problem) {
    log_.error("{}", file.problem);
  }
  return file;
}

void PipelineFolders::publish(const std::map<std::string, PipelineFile>& chosen) {
  ClusterState::PipelineFiles next;
  for (const auto& [name, file] : chosen) {
    const auto earlier = find_or(published_, name);
    const bool is_same_pipeline =
        earlier && earlier->path == file.path && earlier->config == file.config;
    const bool is_same = is_same_pipeline && earlier->problem == file.problem;
    next[name] = is_same ? earlier : std::make_shared<const PipelineFile>(file);
    if (!is_same_pipeline && !file.values.empty()) {
      log_.info("pipeline {} is read from {}", name, file.path);
    }
    if (const auto stored = cluster_state_.connector_state(name); stored && !stored->desired.file) {
      log_.warn_once(
          "{} does not run, since the name {} is taken. Give the file another name, or send DELETE "
          "/connectors/{}",
          file.path, name, name);
    }
  }
  for (const auto& [name, file] : published_) {
    if (!next.contains(name)) {
      log_.info("pipeline {} is no longer in {}; its state stays", name, file->path);
    }
  }
  if (next != published_) {
    published_ = next;
    cluster_state_.set_files(std::move(next));
  }
}

}  // namespace binwake::worker
