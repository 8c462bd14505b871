#include "input/name_index.hpp"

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
    check_name(name, line);
    by_text_.emplace(name, next);
  }
  names_.emplace_back(name);
  return next;
}

void NameIndex::note_lookalikes(Notes& notes) const {
  // More names than this were not typed.
  if (by_text_.size() > 50'000) return;
  std::unordered_map<std::string, const std::string*> first_spelling;
  for (const std::string& name : names_) {
    if (by_text_.count(name) == 0) continue;
    std::string key = folded(name);
    key.erase(key.find_last_not_of(". ") + 1);
    const auto [earlier, fresh] = first_spelling.emplace(std::move(key), &name);
    if (fresh) continue;
    notes.push_back(fmt::format("kept {} and {} apart, though they differ only in spelling",
                                in_quotes(*earlier->second), in_quotes(name)));
    return;
  }
}

}  // namespace bitflock::cli
