#include "encode/debezium/published_forms.h"

#include <algorithm>
#include <utility>

#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/mapping.h"

namespace binwake::debezium {
namespace {

// Whether `modes` spell a key of this column otherwise than the period's records do.
bool is_respelled(const Column& column, const FormsNote& period, const TypeModes& modes,
                  const FormatOptions& options) {
  const auto differs_from = [&](const Encodings& encodings) {
    if (encodings == Encodings::of(modes)) {
      return false;
    }
    TypeModes earlier = encodings.applied_to(modes);
    const bool switches = earlier.readable != modes.readable;
    earlier.lossy = switches ? period.lossy : modes.lossy;
    const Mapping then = map_key_column(column, earlier, options.key);
    const Mapping now = map_key_column(column, modes, options.key);
    return then.write.json != now.write.json ||
           (then.schema.name != now.schema.name && !(switches && options.has_bare_keys));
  };
  if (period.encodings) {
    return differs_from(*period.encodings);
  }
  // Debezium has had the config's modes. A config for readable values no longer shows them.
  return modes.readable && (differs_from({}) || differs_from({.binary = BinaryMode::kHex}));
}

}  // namespace

void PublishedForms::restore(const ColumnNote& note) {
  if (const auto* forms = std::get_if<FormsNote>(&note)) {
    if (!forms->debezium_offset.empty() && first_periods_.empty() && !common_first_period_) {
      common_first_period_ = periods_.size();
    }
    periods_.push_back(*forms);
  } else if (const auto* republished = std::get_if<RepublishedNote>(&note)) {
    first_periods_[republished->table] = current_period();
  } else if (const auto* optional = std::get_if<OptionalNote>(&note)) {
    optional_.insert(optional->column);
  }
}

void PublishedForms::restore_table(const TableId& id) {
  first_periods_.try_emplace(id, common_first_period_.value_or(current_period()));
}

size_t PublishedForms::current_period() const {
  return periods_.empty() ? 0 : periods_.size() - 1;
}

void PublishedForms::start(const FormsNote& own, const LossyForms& debezium,
                           const std::string& debezium_offset) {
  const bool is_new_takeover =
      !debezium_offset.empty() &&
      std::ranges::count(periods_, debezium_offset, &FormsNote::debezium_offset) == 0;
  if (is_new_takeover || (periods_.empty() && !first_periods_.empty())) {
    add(FormsNote{debezium, {}, debezium_offset});
  }
  if (periods_.empty() || periods_.back() != own) {
    add(own);
  }
}

std::vector<ColumnNote> PublishedForms::take_unsaved() {
  return std::exchange(unsaved_, {});
}

void PublishedForms::add(const ColumnNote& note) {
  restore(note);
  unsaved_.push_back(note);
}

std::span<const FormsNote> PublishedForms::periods_of(const TableId& id) const {
  const auto first = first_periods_.find(id);
  return std::span(periods_).subspan(first == first_periods_.end()
                                         ? common_first_period_.value_or(periods_.size())
                                         : first->second);
}

LossyForms PublishedForms::lossy_forms_of(const TableId& id) const {
  LossyForms all;
  for (const FormsNote& period : periods_of(id)) {
    for (const LossyForm& form : lossy_forms()) {
      all.*form.flag = all.*form.flag || period.lossy.*form.flag;
    }
  }
  return all;
}

bool PublishedForms::had_in_clear(std::span<const ColumnId> origins) const {
  return std::ranges::any_of(periods_of(origins[0].table), [&](const FormsNote& period) {
    return std::ranges::none_of(period.hidden, [&](const std::string& expression) {
      return std::ranges::any_of(origins, [pattern = Pattern(expression)](const ColumnId& origin) {
        return pattern.matches(origin.to_string());
      });
    });
  });
}

bool PublishedForms::had_other_encoding(const TableId& id, const Column& column,
                                        const FormatOptions& options) const {
  const auto names_table = [&](const std::string& expression) {
    return Pattern(expression).matches(id.to_string());
  };
  // A period that would have respelled the keys has stopped at the table's first row, unless it
  // could publish the table again. So going back to the earlier mode is no change.
  const FormsNote* held = nullptr;
  for (const FormsNote& period : periods_of(id)) {
    const bool has_stopped =
        held != nullptr && period.encodings &&
        std::ranges::none_of(period.republished, names_table) &&
        is_respelled(column, *held, period.encodings->applied_to(options.types), options);
    if (has_stopped) {
      continue;
    }
    if (is_respelled(column, period, options.types, options)) {
      return true;
    }
    held = &period;
  }
  return false;
}

PublishedForms::KeyChange PublishedForms::key_change_of(
    const TableId& id, const std::vector<Pattern>& republished) const {
  if (without_old_keys_.contains(id)) {
    return KeyChange::kPublish;
  }
  return matches_any(republished, id.to_string()) ? KeyChange::kDeleteOldKey : KeyChange::kStop;
}

void PublishedForms::on_republished(const TableId& id) {
  add(RepublishedNote{id});
  on_old_keys_deleted(id);
}

void PublishedForms::make_optional(const ColumnId& column) {
  add(OptionalNote{column});
}

}  // namespace binwake::debezium
