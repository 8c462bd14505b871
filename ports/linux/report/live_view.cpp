#include "report/live_view.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "report/heat_map.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

using Lines = std::vector<std::string>;

constexpr const char* kPlain = "\x1b[0m";

// The nearest of the 256 colours that every terminal has.
std::string paint(Colour colour, bool background = false) {
  const auto level = [](int value) { return value < 48 ? 0 : value < 115 ? 1 : (value - 35) / 40; };
  return fmt::format("\x1b[{};5;{}m", background ? 48 : 38,
                     16 + 36 * level(colour.red) + 6 * level(colour.green) + level(colour.blue));
}

// Two cells to a character, which makes them about square.
Lines heat_map_lines(const HeatMap& map, std::size_t zoom) {
  const std::size_t side = map.side() * zoom;
  Lines lines;
  for (std::size_t y = 0; y < side; y += 2) {
    std::string& line = lines.emplace_back();
    for (std::size_t x = 0; x < side; ++x) {
      line += paint(HeatMap::colour(map.level(y / zoom, x / zoom)));
      if (y + 1 < side) line += paint(HeatMap::colour(map.level((y + 1) / zoom, x / zoom)), true);
      line += "▀";
    }
    line += kPlain;
  }
  return lines;
}

// Each group's channels with their margins. If they do not all fit, those least sure are shown.
Lines group_lines(const Findings& findings, std::size_t width, std::size_t height) {
  std::vector<Members> groups = list_members(findings);
  std::size_t name_width = 1;
  for (const std::string& name : findings.names) name_width = std::max(name_width, display_width(shortened(name, 16)));
  const std::size_t across = std::max<std::size_t>(1, width / (name_width + 8));
  const bool found = findings.result.verdict != Verdict::none;
  Lines lines;
  for (std::size_t index = 0; index < groups.size() && lines.size() < height; ++index) {
    std::vector<std::uint32_t>& channels = groups[index].channels;
    const bool assigned = groups[index].group != kUnassigned;
    const std::size_t room = (std::max<std::size_t>((height - lines.size()) / (groups.size() - index), 1) - 1) * across;
    std::string title = fmt::format("{}{}: {}", assigned && !found ? "best guess at " : "", groups[index].title(),
                                    counted(channels.size(), "channel"));
    if (channels.size() > room) {
      std::stable_sort(channels.begin(), channels.end(),
                       [&](auto a, auto b) { return findings.channels[a].margin < findings.channels[b].margin; });
      channels.resize(room);
      if (assigned && room != 0) title += fmt::format(", {} least sure", room);
    }
    lines.push_back("\x1b[1m" + paint(assigned && found ? series_colour(groups[index].group) : kGrey) +
                    shortened(title, width) + kPlain);
    for (std::size_t i = 0; i < channels.size(); ++i) {
      if (i % across == 0) lines.emplace_back();
      const std::string name = shortened(findings.names[channels[i]], 16);
      const ChannelResult& channel = findings.channels[channels[i]];
      lines.back() += fmt::format("{}{} ", name, std::string(name_width - display_width(name), ' '));
      lines.back() += assigned
                          ? fmt::format("{}{:5.1f}{}  ", channel.firm ? "\x1b[2m" : "\x1b[33m", channel.margin, kPlain)
                          : "       ";
    }
  }
  return lines;
}

}  // namespace

LiveView::LiveView(Output& output) : output_(output) {
  // The second screen, without wrapping.
  output_.write("\x1b[?1049h\x1b[?7l\x1b[H\x1b[JWaiting for samples; Ctrl-C stops.");
  output_.flush();
}

LiveView::~LiveView() {
  std::fputs("\x1b[?7h\x1b[?1049l", stdout);
  std::fflush(stdout);
}

void LiveView::remember_events(const Findings& findings) {
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    const ChannelResult& channel = findings.channels[i];
    if (!channel.moved && !channel.flagged) continue;
    const std::string event = channel.flagged ? fmt::format("was found {}", describe(channel.health))
                                              : fmt::format("moved to group {}", channel.group);
    events_.push_front(fmt::format("at sample {}, {} {}", with_commas(findings.result.samples),
                                   shortened(findings.names[i], 24), event));
    if (events_.size() > 3) events_.pop_back();
  }
}

void LiveView::show(const Findings& findings, const Operator& matrix) {
  winsize window{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col != 0 && window.ws_row != 0;
  const std::size_t width = known ? window.ws_col : 80;
  const std::size_t height = known ? window.ws_row : 24;

  Lines footer(events_.begin(), events_.end());
  for (const std::string& remark : findings.remarks()) footer.push_back("note: " + remark);
  footer.resize(std::min(footer.size(), height / 4));
  footer.emplace_back("Ctrl-C stops and prints the result.");
  const std::size_t body = std::max(height, footer.size() + 4) - footer.size() - 3;

  const std::size_t most = std::clamp<std::size_t>(std::min(2 * body, width * 2 / 5), 1, 64);
  const HeatMap map(matrix, order_by_group(findings), most);
  const std::size_t zoom = std::min<std::size_t>(most / map.side(), 4);
  const std::size_t indent = map.side() * zoom + 2;
  const Lines left = heat_map_lines(map, zoom);
  const Lines right = group_lines(findings, std::max(width, indent + 1) - indent, body);

  std::string screen = "\x1b[H\x1b[1m" + shortened(findings.headline(), width) + kPlain + "\x1b[K\n" +
                       shortened(findings.standing(), width) + "\x1b[K\n";
  for (std::size_t y = 0; y < std::max(left.size(), right.size()); ++y) {
    screen += y < left.size() ? left[y] + "  " : std::string(indent, ' ');
    screen += (y < right.size() ? right[y] : "") + "\x1b[K\n";
  }
  for (const std::string& line : footer) screen += "\x1b[K\n" + shortened(line, width - 1);
  output_.write(screen + "\x1b[J");
  output_.flush();
}

}  // namespace bitflock::cli
