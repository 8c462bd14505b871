#include "track/tracker.hpp"

#include <doctest/doctest.h>

#include "support/margin.hpp"
#include "support/owned_detector.hpp"
#include "support/workspace.hpp"

namespace bitflock::test {
namespace {

using namespace detail;

// Records, and the solves that follow one another on them.
struct History {
  History(std::size_t size, std::uint32_t count)
      : records(size, kNoRecord), standings(size, {pack_margin(8), true, false}), groups(count) {}

  void track(Labels labels, bool has_groups = true) {
    const Partition partition = partition_of(labels, groups);
    std::vector<ChannelRecord> drafts(records.size());
    const Owned<TrackerWorkspace> workspace(drafts.data(), groups);
    Tracker tracker(partition, standings.data(), records.data(), {groups, 0, has_groups, has_groups, keep_sizes, false},
                    workspace);
    finish(tracker);
    records = drafts;
    moved = tracker.moved(), firm = tracker.firm(), holding = tracker.holding();
  }
  Labels numbers() const {
    Labels labels;
    for (const ChannelRecord& record : records) labels.push_back(record.label);
    return labels;
  }

  std::vector<ChannelRecord> records;
  std::vector<Standing> standings;
  std::uint32_t groups, moved = 0, firm = 0;
  bool holding = false, keep_sizes = false;
};

TEST_CASE("groups keep their numbers however a solve labels them, and a move is reported once") {
  for (std::uint32_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    const std::uint32_t groups = 2 + random.below(kMaxGroups - 1);
    Labels truth = planted(random_sizes(random, groups, 3, 9), seed);
    History history(truth.size(), groups);
    history.track(truth);
    Labels expected = history.numbers();
    CHECK(expected[0] == 0);
    CHECK(same_split(expected, truth));

    const auto mover = static_cast<std::size_t>(std::find(expected.begin(), expected.end(), 1) - expected.begin());
    truth[mover] = truth[0], expected[mover] = 0;
    for (const std::uint32_t moves : {1U, 0U}) {
      const Labels renaming = planted(std::vector<std::uint32_t>(groups, 1), random.next());
      for (std::uint8_t& label : truth) label = renaming[label];
      history.track(truth);
      CHECK(history.numbers() == expected);
      CHECK(history.moved == moves);
      CHECK(+history.records[mover].moved == moves);
    }
  }
}

TEST_CASE("a channel stays until it clearly belongs elsewhere, and nothing moves without evidence") {
  History history(6, 2);
  history.track({0, 0, 0, 1, 1, 1});
  history.track({0, 0, 1, 1, 1, 1}, false);
  CHECK(history.moved + history.firm == 0);
  history.standings[2] = {pack_margin(1), false, false};
  history.track({0, 0, 1, 1, 1, 1});
  CHECK(history.numbers() == Labels{0, 0, 0, 1, 1, 1});
  CHECK(history.holding);
  CHECK(unpack_margin(history.records[2].margin) == -1);
  history.standings[2].margin = pack_margin(2.5F);
  history.track({0, 0, 1, 1, 1, 1});
  CHECK(history.moved == 1);
}

TEST_CASE("with fixed sizes a channel changes group at once and may be firm there, and only the report waits") {
  History history(6, 2);
  history.keep_sizes = true;
  history.track({0, 0, 0, 1, 1, 1});
  history.standings[2].margin = history.standings[3].margin = pack_margin(2);
  history.track({0, 0, 1, 0, 1, 1});
  CHECK(history.numbers() == Labels{0, 0, 1, 0, 1, 1});
  CHECK_FALSE(history.holding);
  CHECK(history.firm == 6);
  CHECK(history.moved == 0);
  history.standings[2].margin = history.standings[3].margin = pack_margin(2.5F);
  history.track({0, 0, 1, 0, 1, 1});
  CHECK(history.moved == 2);
}

TEST_CASE("no channel is firm unless most of its group is") {
  History history(8, 2);
  history.standings[0].firm = history.standings[4].firm = history.standings[5].firm = false;
  history.track({0, 0, 0, 0, 1, 1, 1, 1});
  CHECK(history.firm == 3);
  CHECK(+history.records[7].firm == 0);
}

}  // namespace
}  // namespace bitflock::test
