#include <cctz/civil_time.h>

#include <array>
#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

// A run of one pattern letter, or a literal if `letter` is 0.
struct Piece {
  char letter = 0;
  size_t width = 0;
  std::string literal;
};

constexpr std::string_view kLetters = "yMdHhmsSaEDXZz";
constexpr cctz::civil_second kStart(1970, 1, 1);
constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
constexpr auto kDays = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
constexpr auto kHalves = std::to_array<std::string_view>({"AM", "PM"});

bool is_number(const Piece& piece) {
  return std::string_view("ydHhmsSD").find(piece.letter) != std::string_view::npos ||
         (piece.letter == 'M' && piece.width < 3);
}

int64_t number_of(const Piece& piece, const cctz::civil_second& time, int64_t millis) {
  switch (piece.letter) {
    case 'y':
      return piece.width == 2 ? time.year() % 100 : time.year();
    case 'M':
      return time.month();
    case 'd':
      return time.day();
    case 'H':
      return time.hour();
    case 'h':
      return ((time.hour() + 11) % 12) + 1;
    case 'm':
      return time.minute();
    case 's':
      return time.second();
    case 'D':
      return cctz::get_yearday(cctz::civil_day(time));
    default:
      return millis;
  }
}

std::string_view word_of(const Piece& piece, const cctz::civil_second& time) {
  const size_t length = piece.width < 4 ? 3 : std::string_view::npos;
  switch (piece.letter) {
    case 'M':
      return kMonths.at(time.month() - 1).substr(0, length);
    case 'E':
      return kDays.at(static_cast<size_t>(cctz::get_weekday(cctz::civil_day(time))))
          .substr(0, length);
    case 'a':
      return kHalves.at(time.hour() / 12);
    case 'X':
      return "Z";
    case 'Z':
      return "+0000";
    case 'z':
      return piece.width < 4 ? "UTC" : "Coordinated Universal Time";
    default:
      return piece.literal;
  }
}

bool take(std::string_view& text, std::string_view word) {
  const bool is_there = equal_ignoring_case(text.substr(0, word.size()), word);
  text.remove_prefix(is_there ? word.size() : 0);
  return is_there;
}

std::optional<int64_t> take_number(std::string_view& text, size_t digits_max) {
  text = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  const std::string_view digits =
      text.substr(0, std::min(text.find_first_not_of("0123456789"), digits_max));
  text.remove_prefix(digits.size());
  return parse_number<int64_t>(digits);
}

// Counted from 1.
std::optional<int64_t> take_word(std::string_view& text, std::span<const std::string_view> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (take(text, words[i]) || take(text, words[i].substr(0, 3))) {
      return i + 1;
    }
  }
  return std::nullopt;
}

// In minutes east of UTC.
std::optional<int64_t> take_offset(std::string_view& text) {
  const bool is_named = take(text, "Z") || take(text, "UTC") || take(text, "GMT");
  const bool is_west = take(text, "-");
  if (!is_west && !take(text, "+")) {
    return is_named ? std::optional(0) : std::nullopt;
  }
  const std::optional<int64_t> hours = take_number(text, 2);
  take(text, ":");
  const int64_t minutes = (hours.value_or(0) * 60) + take_number(text, 2).value_or(0);
  return hours ? std::optional(is_west ? -minutes : minutes) : std::nullopt;
}

std::optional<int64_t> take_piece(std::string_view& text, const Piece& piece, bool abuts_number) {
  constexpr size_t kDigitsMax = 9;
  if (is_number(piece)) {
    return take_number(text, std::min(abuts_number ? piece.width : kDigitsMax, kDigitsMax));
  }
  switch (piece.letter) {
    case 'M':
      return take_word(text, kMonths);
    case 'E':
      return take_word(text, kDays);
    case 'a':
      return take_word(text, kHalves);
    case 0:
      return take(text, piece.literal) ? std::optional(0) : std::nullopt;
    default:
      return take_offset(text);
  }
}

// A pattern of Java's SimpleDateFormat, in UTC and in English. The calendar is Gregorian for all
// years, as MySQL's is.
class DateFormat {
 public:
  // Throws UsageError for a letter that it does not know.
  explicit DateFormat(std::string_view pattern) {
    bool is_quoted = false;
    for (size_t i = 0; i < pattern.size(); ++i) {
      const char c = pattern[i];
      if (c == '\'' && !pattern.substr(i).starts_with("''")) {
        is_quoted = !is_quoted;
      } else if (is_quoted || !is_letter(c)) {
        i += c == '\'' ? 1 : 0;
        pieces_.push_back({.literal = {c}});
      } else if (kLetters.find(c) == std::string_view::npos) {
        throw UsageError("binwake does not have the letter {}, only these: {}", c, kLetters);
      } else if (i > 0 && pattern[i - 1] == c) {
        ++pieces_.back().width;
      } else {
        pieces_.push_back({c, 1});
      }
    }
    if (is_quoted) {
      throw UsageError("a quote has no end");
    }
  }

  void append(Buffer& out, int64_t epoch_millis) const {
    const int64_t millis = ((epoch_millis % 1000) + 1000) % 1000;
    const cctz::civil_second time =
        kStart + (epoch_millis / 1000) - (epoch_millis % 1000 < 0 ? 1 : 0);
    for (const Piece& piece : pieces_) {
      if (is_number(piece)) {
        out.append(fmt::format("{:0{}}", number_of(piece, time, millis), piece.width));
      } else {
        out.append(word_of(piece, time));
      }
    }
  }

  // As in Java, text after the pattern's end is ignored.
  [[nodiscard]] std::optional<int64_t> parse(std::string_view text) const {
    constexpr int64_t kPivot = 50;
    constexpr int64_t kYearMax = 100'000'000;
    std::map<char, int64_t> read = {{'y', 1970}, {'M', 1}, {'d', 1}, {'D', 1}};
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const size_t before = text.size();
      const auto number =
          take_piece(text, piece, i + 1 < pieces_.size() && is_number(pieces_[i + 1]));
      if (!number) {
        return std::nullopt;
      }
      const bool is_short_year =
          piece.letter == 'y' && piece.width <= 2 && before - text.size() == 2;
      read[piece.letter] = *number + (is_short_year ? (*number < kPivot ? 2000 : 1900) : 0);
    }
    const int64_t hour = read['H'] + (read['h'] % 12) + (read['a'] == 2 ? 12 : 0);
    const cctz::civil_second time(read['y'], read['M'], read['d'] + read['D'] - 1, hour,
                                  read['m'] - read['X'] - read['Z'] - read['z'], read['s']);
    return time.year() > kYearMax ? std::nullopt
                                  : std::optional(((time - kStart) * 1000) + read['S']);
  }

 private:
  std::vector<Piece> pieces_;
};

constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;

// Saturates at the limits of a long, as Java's TimeUnit does.
int64_t scaled(int64_t number, int64_t from_per_second, int64_t to_per_second) {
  if (from_per_second >= to_per_second) {
    return number / (from_per_second / to_per_second);
  }
  int64_t product = 0;
  const bool overflows = __builtin_mul_overflow(number, to_per_second / from_per_second, &product);
  return overflows ? (number < 0 ? INT64_MIN : INT64_MAX) : product;
}

struct TimestampConverter {
  void operator()(RecordTemplate& record) const {
    Part& part = record.*which;
    if (part && field.empty()) {
      part = converted(*part);
    } else if (part) {
      plan::fill_defaults(record.open(*part), nulls);
      if (Node* found = part->find(field)) {
        *found = converted(*found);
      }
    }
  }

  [[nodiscard]] Node converted(const Node& node) const {
    const ConnectSchema& from = node.schema;
    if (!debezium::is_java_date(from) && from.type != "int64" &&
        (from.type != "string" || !layout)) {
      throw Error("the field {} is a {}, and not a time, an int64, or a string with a format",
                  node.name(), from.type);
    }
    return node.mapped(target_schema().as("", from.optional),
                       [self = *this, from](const Datum& datum, plan::Arena& arena) {
                         return self.from_millis(self.to_millis(from, datum), arena);
                       });
  }

  [[nodiscard]] ConnectSchema target_schema() const {
    if (target == "string" || target == "unix") {
      return debezium::plain_schema(target == "unix" ? "int64" : "string");
    }
    return debezium::named_schema(target == "Timestamp" ? "int64" : "int32",
                                  "org.apache.kafka.connect.data." + target);
  }

  [[nodiscard]] int64_t to_millis(const ConnectSchema& from, const Datum& datum) const {
    if (debezium::is_java_date(from)) {
      return debezium::millis_of_java_date(from, datum);
    }
    if (from.type == "int64") {
      if (datum.is_oversized) {
        throw Error(Fault{"time_too_large"},
                    "TimestampConverter cannot take a number of 2^63 or more as a time");
      }
      return scaled(datum.integer, units_per_second, 1000);
    }
    const std::optional<int64_t> millis = layout->parse(datum.bytes);
    if (!millis) {
      throw Error(Fault{"time_not_in_format", from.field},
                  "the field {} does not fit TimestampConverter's format. Correct that, or the row",
                  from.field);
    }
    return *millis;
  }

  Datum from_millis(int64_t millis, plan::Arena& arena) const {
    if (target == "string") {
      Buffer text;
      layout->append(text, millis);
      return arena.keep(text.view());
    }
    if (target == "Date") {
      return Datum::of_integer(
          static_cast<int32_t>((millis / kMillisPerDay) - (millis % kMillisPerDay < 0 ? 1 : 0)));
    }
    if (target == "Time") {
      return Datum::of_integer(((millis % kMillisPerDay) + kMillisPerDay) % kMillisPerDay);
    }
    return Datum::of_integer(target == "unix" ? scaled(millis, 1000, units_per_second) : millis);
  }

  Part RecordTemplate::* which;
  NullPolicy nulls;
  std::string field;
  std::string target;
  int64_t units_per_second = 1;
  std::optional<DateFormat> layout;
};

}  // namespace

Transform make_timestamp_converter(Params& params) {
  params.required("target.type");
  TimestampConverter converter{
      params.part, params.null_policy(), params.text("field"),
      params.choice("target.type", {"unix", "string", "Date", "Time", "Timestamp"})};
  const std::string unit =
      params.choice("unix.precision", {"milliseconds", "seconds", "microseconds", "nanoseconds"});
  for (const char* each : {"seconds", "milliseconds", "microseconds"}) {
    if (unit == each) {
      break;
    }
    converter.units_per_second *= 1000;
  }
  const std::string pattern =
      converter.target == "string" ? params.required("format") : params.text("format");
  try {
    converter.layout = pattern.empty() ? std::nullopt : std::optional(DateFormat(pattern));
  } catch (const UsageError& failure) {
    params.error("format", fmt::format("cannot be used: {}", failure.what()));
  }
  return {converter};
}

}  // namespace binwake::transforms
