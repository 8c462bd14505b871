// The tests of whole groups, the revisions that they call for, and each channel's standing.

#include <doctest/doctest.h>

#include "confirm/revision.hpp"
#include "confirm/stream_standings.hpp"
#include "planted_model.hpp"
#include "support/margin.hpp"

namespace bitflock::test {
namespace {

float common_for(std::uint32_t seed) { return seed % 2 != 0 ? 0.4F : 0; }

// Gives every other member of a set this new label.
void halve(Labels& labels, std::uint8_t set, std::uint32_t label) {
  bool moves = false;
  for (std::uint8_t& own : labels) {
    if (own == set && (moves = !moves)) own = static_cast<std::uint8_t>(label);
  }
}

TEST_CASE("true groups are shown and distinct, and pruning keeps them") {
  for (std::uint32_t seed = 1; seed <= 50; ++seed) {
    const auto sizes = random_groups(seed, 2, 6, 6);
    PlantedModel planted(sizes, common_for(seed), seed);
    planted.draw(1000);
    planted.fit(groups_in(sizes));
    const GroupTests tests(planted.fitted);
    CHECK(count_bits(tests.distinct(true)) == groups_in(sizes));
    CHECK_FALSE(tests.rest_is_group());
    CHECK_FALSE(prune(planted.fitted.model, tests, Thrift::only_shown));
  }
}

TEST_CASE("the halves of a group are merged, and a group of strays is dissolved") {
  for (std::uint32_t seed = 1; seed <= 60; ++seed) {
    const auto sizes = random_groups(seed, 3, 6, 8);
    const std::uint32_t groups = groups_in(sizes);
    PlantedModel planted(sizes, common_for(seed / 2), seed);
    planted.draw(1000);
    halve(planted.labels, seed % 2 != 0 ? 0 : kUngrouped, groups);
    planted.fit(groups + 1);
    CAPTURE(seed);
    CHECK(count_bits(GroupTests(planted.fitted).distinct(false)) == groups);
    CHECK(prune(planted.fitted.model, GroupTests(planted.fitted), Thrift::only_shown));
    CHECK(planted.labels == planted.truth);
  }
}

TEST_CASE("a group that was left among the strays is noticed, and carved out") {
  for (std::uint32_t seed = 1; seed <= 50; ++seed) {
    const auto sizes = random_groups(seed, 3, 5, seed % 4 < 2 ? 0 : 20);
    const std::uint32_t last = groups_in(sizes) - 1;
    PlantedModel planted(sizes, common_for(seed), seed);
    planted.draw(2000);
    std::replace(planted.labels.begin(), planted.labels.end(), static_cast<std::uint8_t>(last), kUngrouped);
    const Partition partition = planted.fit(last).partition;
    CAPTURE(seed);
    if (sizes.back() == 0) {
      CHECK(GroupTests(planted.fitted).rest_is_group());
      group_the_rest(partition, last);
    } else {
      CHECK(planted.test(last).beyond_gaps);
      group_pattern(partition, planted.pattern, last);
    }
    CHECK(planted.labels == planted.truth);
  }
}

TEST_CASE("a group that falls apart sets its smaller side aside") {
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    PlantedModel planted({10, 16, 4, 0}, 0, seed);
    std::replace(planted.labels.begin(), planted.labels.end(), 2, 1);
    planted.fit(2);
    planted.test(1);
    set_aside_minority(planted.pattern, planted.channels, planted.aside);
    for (std::uint32_t i = 0; i < planted.channels; ++i) {
      if (planted.truth[i] != 1) CHECK(planted.aside.has(i) == (planted.truth[i] == 2));
    }
  }
}

TEST_CASE("a lone group is told from a common signal by the channels that it misses") {
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    PlantedModel planted(random_groups(seed, 1, 1, 15), common_for(seed), seed);
    planted.draw(3000);
    planted.fit(1);
    CHECK((GroupTests(planted.fitted).lone_group(0) > 1) == (common_for(seed) == 0));
  }
}

TEST_CASE("reassignment moves a misplaced channel, takes in a member and turns out a stray") {
  for (std::uint32_t seed = 1; seed <= 50; ++seed) {
    const auto sizes = random_groups(seed, 3, 6, 4);
    PlantedModel planted(sizes, common_for(seed), seed);
    planted.draw(4000);
    planted.labels[planted.first_of(0)] = 1;
    planted.labels[planted.first_of(1)] = kUngrouped;
    planted.labels[planted.first_of(kUngrouped)] = 2;
    std::uint32_t sweep = 0;
    for (bool moved = true; moved && sweep < 10; ++sweep) {
      planted.fit(groups_in(sizes));
      moved = finish(Reassignment(planted.fitted, finish(PriorFit(planted.fitted)).result(),
                                  GroupTests(planted.fitted).shown(), sweep))
                  .moved();
    }
    CAPTURE(seed);
    CHECK(planted.labels == planted.truth);
    CHECK(sweep <= 4);
  }
}

struct Judged {
  std::vector<Standing> standings;
  Headcount headcount;
};

Judged judged(PlantedModel& planted, std::uint32_t groups) {
  planted.fit(groups);
  Judged result{std::vector<Standing>(planted.channels), {}};
  const StreamStandings::Terms terms{finish(PriorFit(planted.fitted)).result(), 0.01F, planted.aside, false};
  result.headcount = finish(StreamStandings(planted.fitted, terms, result.standings.data())).headcount();
  return result;
}

TEST_CASE("members are firm, unless they are misplaced, in no group, or set aside") {
  for (std::uint32_t seed = 1; seed <= 50; ++seed) {
    const auto sizes = random_groups(seed, 4, 6, 4);
    PlantedModel planted(sizes, common_for(seed), seed);
    planted.draw(4000);
    CAPTURE(seed);
    CHECK(judged(planted, groups_in(sizes)).headcount.doubt < 0.01);
    const std::uint32_t misplaced = planted.first_of(0), stray = planted.first_of(kUngrouped),
                        barred = planted.first_of(3);
    planted.labels[misplaced] = 1, planted.labels[stray] = 2;
    planted.aside.add(barred);
    const Judged result = judged(planted, groups_in(sizes));
    CHECK(result.headcount.doubt > 1);
    CHECK(unpack_margin(result.standings[misplaced].margin) < -4);
    for (std::uint32_t i = 0; i < planted.channels; ++i) {
      CHECK(result.standings[i].firm == (planted.truth[i] != kUngrouped && i != misplaced && i != barred));
    }
  }
}

TEST_CASE("the margin of a channel that follows no group has a variance of about 1") {
  float squares = 0;
  constexpr std::uint32_t kTrials = 400;
  for (std::uint32_t seed = 1; seed <= kTrials; ++seed) {
    PlantedModel planted(random_groups(seed, 3, 3, 1), common_for(seed), seed);
    planted.draw(400);
    const std::uint32_t stray = planted.first_of(kUngrouped);
    planted.labels[stray] = 0;
    planted.fit(3);
    squares += square(ChannelScores(planted.fitted, stray).following(0).seen);
  }
  CHECK(squares / kTrials == doctest::Approx(1).epsilon(0.15));
}

TEST_CASE("the verdict names the first obstacle, and settles only without any") {
  const Findings clear{3, 0, 10, 2, {}, {2, 2, 10, 0.001F, false}, 10, false, true};
  const std::pair<Obstacle, void (*)(Findings&)> spoilers[] = {
      {Obstacle::no_evidence, [](Findings& findings) { findings.evidence = 0.9F; }},
      {Obstacle::drift, [](Findings& findings) { findings.misfit.drift = true; }},
      {Obstacle::inverted, [](Findings& findings) { findings.headcount.inverted = true; }},
      {Obstacle::unknown_pairs, [](Findings& findings) { findings.misfit.unknown_pairs = true; }},
      {Obstacle::more_groups, [](Findings& findings) { findings.misfit.more_groups = true; }},
      {Obstacle::fewer_groups, [](Findings& findings) { findings.asked = 3; }},
      {Obstacle::unexplained, [](Findings& findings) { findings.misfit.unexplained = true; }},
      {Obstacle::little_evidence, [](Findings& findings) { findings.evidence = std::min(findings.evidence, 1.2F); }},
      {Obstacle::little_evidence, [](Findings& findings) { findings.glitch_evidence = 2; }},
      {Obstacle::moving, [](Findings& findings) { findings.moving = true; }},
      {Obstacle::unsure_channels, [](Findings& findings) { findings.headcount.doubt = 0.02F; }}};
  for (std::uint32_t chosen = 0; chosen < 1U << std::size(spoilers); ++chosen) {
    Findings findings = clear;
    Obstacle first = Obstacle::none;
    for (std::uint32_t index = 0; index < std::size(spoilers); ++index) {
      if ((chosen >> index & 1) == 0) continue;
      spoilers[index].second(findings);
      if (first == Obstacle::none) first = spoilers[index].first;
    }
    Result result;
    give_verdict(findings, 0.99F, result);
    CHECK(result.obstacle == first);
    CHECK(result.verdict == (chosen == 0                      ? Verdict::settled
                             : first == Obstacle::no_evidence ? Verdict::none
                                                              : Verdict::tentative));
    CHECK((result.doubt <= 0.01F) == (chosen == 0));
  }
}

}  // namespace
}  // namespace bitflock::test
