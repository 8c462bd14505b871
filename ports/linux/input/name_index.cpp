#include "input/name_index.hpp"

#include "support/number.hpp"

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

}  // namespace bitflock::cli
