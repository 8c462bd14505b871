#include "detect/group_table.hpp"

#include "kernels/label_sums.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint8_t kMaxSweeps = 16;
// Without one member, a group of this size or less says too little about its own signal.
constexpr float kSmallGroup = 3;

}  // namespace

bool GroupTable::build(Scene& scene, bool refine, Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  scene_ = &scene;
  kernels::fill(sizes(), 0, (3 + 2 * scene.groups) * scene.groups);
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    if (scene.assigned(channel_)) BITFLOCK_SPEND(count(channel_));
  }
  for (sweep_ = 0; refine && sweep_ < kMaxSweeps; ++sweep_) {
    moves_ = 0;
    for (channel_ = 0; channel_ < scene.size(); ++channel_) {
      if (scene.assigned(channel_)) BITFLOCK_SPEND(reconsider(channel_));
    }
    if (moves_ <= scene.size() / 4096) break;  // In a huge graph, a few ties never rest.
  }
  BITFLOCK_END;
}

Row GroupTable::read(std::uint32_t channel) {
  const Row row = scene_->row(channel);
  kernels::sum_by_label(row, scene_->labels, sums(), scene_->groups);
  own_ = scene_->labels[channel];
  return row;
}

Row GroupTable::focus(std::uint32_t channel) {
  const Row row = read(channel);
  bool plain = scene_->named_model();
  for (std::uint32_t group = 0; group < scene_->groups; ++group) {
    const float within = usable(group) ? mean(group, group) : 1;
    plain |= !(within > 1e-20F);
    weights()[group] = plain ? 1 : 1 / square_root(within);
  }
  if (plain) kernels::fill(weights(), 1, scene_->groups);
  return row;
}

float GroupTable::mean(std::uint32_t first, std::uint32_t second) const {
  const float same = first == second ? 1 : 0;
  float sum = *total(first, second);
  if (size(own_) <= kSmallGroup) return sum / (size(first) * (size(second) - same));
  if (first == own_) sum -= sums()[second];
  if (second == own_) sum -= sums()[first];
  return sum / (others(first) * (others(second) - same));
}

void GroupTable::add(std::uint32_t first, std::uint32_t second, float value) const {
  float* sum = total(first, second);
  const float addend = value + sum[1], next = sum[0] + addend;
  sum[1] = addend - (next - sum[0]);
  sum[0] = next;
}

// Adds the channel in focus to a group, or with sign -1 takes it out.
void GroupTable::join(std::uint32_t group, float sign) const {
  sizes()[group] += sign;
  for (std::uint32_t other = 0; other < scene_->groups; ++other) {
    add(group, other, sign * sums()[other]);
    add(other, group, sign * sums()[other]);
  }
}

std::uint32_t GroupTable::count(std::uint32_t channel) {
  const Row row = read(channel);
  sizes()[own_] += 1;
  for (std::uint32_t other = 0; other < scene_->groups; ++other) add(own_, other, sums()[other]);
  return row_cost(row) + 30 * scene_->groups;
}

std::uint32_t GroupTable::reconsider(std::uint32_t channel) {
  const Row row = focus(channel);
  std::uint8_t best = own_;
  for (std::uint32_t group = 0; size(own_) > kSmallGroup && group < scene_->groups; ++group) {
    if (usable(group) && score(group) > score(best)) best = static_cast<std::uint8_t>(group);
  }
  if (best != own_) {
    join(own_, -1);
    join(best, 1);
    scene_->labels[channel] = best;
    ++moves_;
  }
  return row_cost(row) + 200 * scene_->groups;
}

}  // namespace bitflock::detail
