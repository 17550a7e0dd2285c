#include "source/stream/event_file.h"

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"

namespace binwake::stream {
namespace {

constexpr std::string_view kMagic =
    "\xFE"
    "bin";
constexpr std::string_view kEncryptedMagic =
    "\xFD"
    "bin";
constexpr size_t kTextBytesMax = size_t{256} << 20;

// Gives the next `count` bytes, or fewer at the end.
using ByteReader = std::function<void(Buffer& out, size_t count)>;

uint64_t read_sequence(const ByteReader& read, const std::string& name, bool is_excerpt,
                       const EventConsumer& consume) {
  binlog::EventParser parser;
  Buffer bytes;
  const uint64_t start = is_excerpt ? 0 : kMagic.size();
  for (uint64_t offset = start;; offset += bytes.size()) {
    try {
      bytes.clear();
      read(bytes, binlog::kHeaderSize);
      if (bytes.empty()) {
        return offset;
      }
      const bool has_header = bytes.size() == binlog::kHeaderSize;
      const size_t size =
          has_header ? binlog::Event::stated_size(bytes.view()) : binlog::kHeaderSize;
      read(bytes, size - bytes.size());
      if (bytes.size() < size) {
        throw Error("the input ends {} bytes into an event of {}. Copy it again, whole",
                    bytes.size(), has_header ? std::to_string(size) : "unknown size");
      }
      if (is_excerpt && offset == start) {
        parser.guess_checksums(bytes.view());
      }
      binlog::Event event = parser.parse(bytes.view());
      event.offset = is_excerpt ? std::max(event.end_low_bits, event.size) - event.size : offset;
      if (!consume(event)) {
        return offset + bytes.size();
      }
    } catch (const DeliveryError&) {
      throw;
    } catch (const Error& error) {
      throw Error("{}: cannot read past byte {}{}: {}", name, offset,
                  is_excerpt ? " of the decoded blocks" : "", error.message());
    }
  }
}

// The contents of each BINLOG '...' block, or else all of the text, if that is base64.
std::string decode_blocks(std::string text) {
  // As saved by Windows, in UTF-16 too: the blocks are ASCII.
  std::erase_if(text, [](char c) { return c == '\0' || (c & 0x80) != 0; });
  const std::string upper = to_upper(text);
  std::string bytes;
  for (size_t at = upper.find("BINLOG"); at != std::string::npos;
       at = upper.find("BINLOG", at + 1)) {
    const size_t line_start = upper.find_last_of("\n;", at) + 1;
    std::string_view rest =
        trim(std::string_view(text).substr(at + std::string_view("BINLOG").size()));
    const std::string_view lead = trim(std::string_view(upper).substr(line_start, at - line_start));
    if (rest.starts_with('\'') && (lead.empty() || lead.ends_with('>'))) {
      rest.remove_prefix(1);
      bytes += take_base64(rest);
    }
  }
  if (!bytes.empty()) {
    return bytes;
  }
  std::string_view rest = text;
  bytes = take_base64(rest);
  return rest.empty() || rest.starts_with('\'') ? bytes : "";
}

}  // namespace

ReadResult read_events(File& file, const std::string& name, const EventConsumer& consume) {
  Buffer start;
  file.read(start, kMagic.size());
  if (start.view() == kMagic) {
    const auto read = [&](Buffer& out, size_t count) { file.read(out, count); };
    return {false, read_sequence(read, name, false, consume)};
  }
  if (start.view() == kEncryptedMagic) {
    throw Error("{} is encrypted. Read it through its server, with binwake tail --from", name);
  }
  file.read(start, kTextBytesMax);
  if (start.size() > kTextBytesMax) {
    throw Error("{} is not a binlog file, and text may have at most {} MiB", name,
                kTextBytesMax >> 20);
  }
  const std::string bytes = decode_blocks(start.str());
  if (bytes.size() < binlog::kHeaderSize) {
    throw Error(
        "{}: cannot read past byte 0: it is neither a binlog file nor text with BINLOG '...' "
        "blocks. Unpack it first if it is compressed",
        name);
  }
  std::string_view rest = bytes;
  const auto read = [&](Buffer& out, size_t count) {
    out.append(rest.substr(0, count));
    rest.remove_prefix(std::min(count, rest.size()));
  };
  return {true, read_sequence(read, name, true, consume)};
}

}  // namespace binwake::stream
