#include "detect/group_table.hpp"

#include <cstring>

#include "kernels/label_sums.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

static_assert(sizeof(Group) <= kGroupBytes && sizeof(GroupPair) <= 16);

constexpr std::uint8_t kMaxRefiningSweeps = 16;
// Without one member, a group of this size or less says too little about its own signal.
constexpr float kSmallGroup = 3;

Row sum_row(Scene& scene, std::uint32_t channel) {
  const Row row = scene.read(channel);
  kernels::sum_by_label(row, scene.memory.labels, scene.memory.sums, scene.groups);
  return row;
}

// Changes a group's size by `members`, and its totals by `share` times the sums of the row last read.
void join(const Scene& scene, Group& group, float members, float share) {
  group.size += members;
  group.usable = group.size >= 2;
  for (const Group& other : groups_of(scene)) {
    const Precise added = precise(share * scene.memory.sums[other.index]);
    group.with[other.index].total += added;
    other.with[group.index].total += added;
  }
}

void reconsider(Scene& scene, std::uint32_t channel) {
  Group &own = group_of(scene, channel), *best = &own;
  if (own.size <= kSmallGroup) return;
  focus(scene, channel);
  for (Group& group : groups_of(scene)) {
    if (group.usable && group.score > best->score) best = &group;
  }
  if (best == &own) return;
  join(scene, own, -1, -1);
  join(scene, *best, 1, 1);
  scene.memory.labels[channel] = static_cast<std::uint8_t>(best->index);
  ++scene.changes;
}

}  // namespace

void clear_table(Scene& scene) {
  const std::uint32_t most = scene.config.groups;
  auto* group = static_cast<Group*>(std::memset(scene.memory.tables, 0, DetectorMemory::table_bytes(most)));
  auto* pairs = reinterpret_cast<GroupPair*>(group + most);
  for (std::uint32_t index = 0; index < scene.groups; ++index, ++group, pairs += most) {
    group->with = pairs;
    group->index = index;
  }
  scene.groups_end = group;
}

// Each entry is met from both its ends.
void count_channel(Scene& scene, std::uint32_t channel) {
  sum_row(scene, channel);
  join(scene, group_of(scene, channel), 1, 0.5F);
}

Row focus(Scene& scene, std::uint32_t channel) {
  const Row row = sum_row(scene, channel);
  const Group& own = group_of(scene, channel);
  const float left_out = own.size > kSmallGroup ? 1 : 0, rest = own.size - left_out;
  bool plain = scene.named_model();
  for (Group& group : groups_of(scene)) {
    if (!group.usable) continue;
    const float sum = scene.memory.sums[group.index];
    const float total = static_cast<float>(own.with[group.index].total) - left_out * sum;
    if (&group == &own) {
      group.others = group.size - 1;
      group.within = group.across = (total - left_out * sum) / (rest * (rest - 1));
    } else {
      group.others = group.size;
      group.across = total / (rest * group.size);
      group.within = static_cast<float>(group.with[group.index].total) / (group.size * (group.size - 1));
    }
    group.affinity = sum / group.others;
    if (!(group.within > 1e-20F)) plain = true;
  }
  for (Group& group : groups_of(scene)) {
    group.weight = plain || !group.usable ? 1 : 1 / square_root(group.within);
    group.score = group.weight * group.affinity;
  }
  return row;
}

// With config.refine, it then moves each channel to the group that it scores best with, until none moves.
bool tabulate(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  clear_table(scene);
  BITFLOCK_VISIT(count_channel, kEveryone);
  if (scene.named_model() || !scene.config.refine) BITFLOCK_FINISH;
  scene.round = kMaxRefiningSweeps;
  do {
    scene.changes = 0;
    BITFLOCK_VISIT(reconsider, kEveryone);
  } while (scene.changes > scene.size() / 4096 && --scene.round != 0);  // In a huge graph, a few ties never rest.
  BITFLOCK_END;
}

}  // namespace bitflock::detail
