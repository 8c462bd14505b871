#include "input/entry_spool.hpp"

#include <algorithm>

#include "bitflock/accumulator.hpp"
#include "support/scan.hpp"

namespace bitflock::cli {
namespace {

constexpr std::size_t kBlockWords = 1 << 14;

// An entry is a word of its line, its channel and these flags. Its key follows unless it is the last one again, and its
// value unless it is 0 or 1.
constexpr std::uint64_t kKeyFollows = 1;
constexpr std::uint64_t kValueFollows = 2;
constexpr std::uint64_t kOne = 4;
constexpr unsigned kChannelShift = 3;
constexpr std::uint64_t kLineUnit = std::uint64_t{kMaxChannels} << kChannelShift;

}  // namespace

void EntrySpool::add(const Entry& entry) {
  const bool new_key = entry.key != last_key_;
  const int bit = entry.value == 1 ? 1 : 0;
  const bool other_value = entry.value != bit;
  block_.push_back(entry.line * kLineUnit | entry.channel << kChannelShift | (bit != 0 ? kOne : 0) |
                   (other_value ? kValueFollows : 0) | (new_key ? kKeyFollows : 0));
  if (new_key) block_.push_back(bit_cast<std::uint64_t>(entry.key));
  if (other_value) block_.push_back(bit_cast<std::uint64_t>(entry.value));
  if (entry.key < last_key_) sorted_ = false;
  last_key_ = entry.key;
  ++count_;
  if (block_.size() >= kBlockWords) write_block();
}

void EntrySpool::write_block() {
  spool_.append(block_.data(), block_.size() * sizeof block_[0]);
  block_sizes_.push_back(block_.size());
  block_.clear();
}

void EntrySpool::for_each(const std::function<void(const Entry&)>& take) {
  if (!block_.empty()) write_block();
  std::vector<std::uint64_t> words;
  std::uint64_t offset = 0;
  Entry entry{};
  for (const std::size_t size : block_sizes_) {
    words.resize(size);
    spool_.read(offset, words.data(), size * sizeof words[0]);
    offset += size * sizeof words[0];
    for (auto word = words.begin(); word != words.end();) {
      const std::uint64_t head = *word++;
      entry.line = head / kLineUnit;
      entry.channel = static_cast<std::uint32_t>(head % kLineUnit >> kChannelShift);
      if ((head & kKeyFollows) != 0) entry.key = bit_cast<double>(*word++);
      const int bit = (head & kOne) != 0 ? 1 : 0;
      entry.value = (head & kValueFollows) != 0 ? bit_cast<double>(*word++) : bit;
      take(entry);
    }
  }
}

void EntrySpool::for_each_in_order(const std::function<void(const Entry&)>& take) {
  if (sorted_) return for_each(take);
  std::vector<Entry> entries;
  entries.reserve(count_);
  for_each([&entries](const Entry& entry) { entries.push_back(entry); });
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
  for (const Entry& entry : entries) take(entry);
}

}  // namespace bitflock::cli
