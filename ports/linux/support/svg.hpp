#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bitflock::cli {

struct Point {
  double x = 0;
  double y = 0;
};

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  std::string hex() const;
};

inline constexpr Colour kInk{0x22, 0x22, 0x22};
inline constexpr Colour kGrey{0x88, 0x88, 0x88};
inline constexpr Colour kFaint{0xDD, 0xDD, 0xDD};
inline constexpr Colour kWhite{0xFF, 0xFF, 0xFF};

// The colour of a group or a curve. The first seven suit colour-blind readers.
Colour series_colour(std::size_t index);

// `from` at 0, `to` at 1.
Colour blend(Colour from, Colour to, double share);

enum class Anchor { start, middle, end };

struct TextStyle {
  double size = 12;
  Anchor anchor = Anchor::start;
  Colour colour = kInk;
  double rotation = 0;  // Degrees clockwise.
  bool bold = false;
};

struct Stroke {
  Colour colour = kInk;
  double width = 1;
  bool dashed = false;
};

// A picture on a white ground, in pixels from the top left. Text is escaped.
class Svg {
 public:
  Svg(double width, double height);

  void rect(Point corner, double width, double height, Colour fill);
  void frame(Point corner, double width, double height, Stroke stroke);
  void line(const std::vector<Point>& points, Stroke stroke);
  // `tooltip` shows when the pointer rests on the dot.
  void dot(Point centre, double radius, Colour fill, std::string_view tooltip = "");
  // `at` is on the baseline.
  void text(Point at, std::string_view words, TextStyle style = {});
  // Adds elements as they are: never pass users' text.
  void markup(std::string_view elements) { body_ += elements; }

  std::string document() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

// Round values that span at most [low, high], about `wanted` of them.
std::vector<double> axis_ticks(double low, double high, int wanted = 5);

}  // namespace bitflock::cli
