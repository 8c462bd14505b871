#include "input/name_index.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/number.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

std::uint32_t NameIndex::add(std::string_view name, std::uint64_t line) {
  const auto next = static_cast<std::uint32_t>(names_.size());
  const bool short_and_plain = !name.empty() && name.size() <= 7 && (name[0] != '0' || name.size() == 1);
  if (const auto number = short_and_plain ? parse_count(name) : std::nullopt) {
    if (*number >= by_number_.size()) by_number_.resize(*number + 1);
    if (by_number_[*number] != 0) return by_number_[*number] - 1;
    by_number_[*number] = next + 1;
  } else {
    if (const auto found = by_text_.find(name); found != by_text_.end()) return found->second;
    if (const std::uint32_t index = add_text(name, line); index != next) return index;
  }
  names_.emplace_back(name);
  return next;
}

// Files a new spelling under the name that looks exactly like it, or else as the next name.
std::uint32_t NameIndex::add_text(std::string_view name, std::uint64_t line) {
  auto index = static_cast<std::uint32_t>(names_.size());
  if (!is_ascii(name)) {
    check_name(name, line);
    index = by_text_.emplace(as_it_looks(name), index).first->second;
  }
  by_text_.emplace(name, index);
  return index;
}

void NameIndex::note_doubts(Notes& notes) const {
  if (by_text_.empty()) return;
  note_lookalikes(notes);
  note_strays(notes);
}

void NameIndex::note_lookalikes(Notes& notes) const {
  const bool typed = by_text_.size() <= 50'000;
  std::unordered_map<std::string, const std::string*> first_spelling;
  for (const std::string& name : names_) {
    const std::string* other = &name;
    const double number = parse_number(name).value_or(-1);
    if (number >= 0 && number < static_cast<double>(by_number_.size()) && number == std::floor(number)) {
      if (const std::uint32_t plain = by_number_[static_cast<std::size_t>(number)]) other = &names_[plain - 1];
    } else if (typed && by_text_.count(name) != 0) {
      std::string key = folded(name);
      key.erase(key.find_last_not_of(". ") + 1);
      other = first_spelling.emplace(std::move(key), &name).first->second;
    }
    if (other == &name) continue;
    notes.push_back(
        fmt::format("kept {} and {} apart, though they differ only in spelling", in_quotes(*other), in_quotes(name)));
    return;
  }
}

void NameIndex::note_strays(Notes& notes) const {
  Names strays;
  for (const std::string& name : names_) {
    if (!std::isfinite(parse_number(name).value_or(NAN))) strays.push_back(name);
    if (8 * strays.size() > names_.size()) return;
  }
  if (!strays.empty()) notes.push_back(fmt::format("kept the {}, though the rest are numbers", listed("name", strays)));
}

}  // namespace bitflock::cli
