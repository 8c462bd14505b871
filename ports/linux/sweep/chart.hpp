#pragma once

#include <string>
#include <vector>

#include "support/svg.hpp"

namespace bitflock::cli {

struct Axis {
  std::string label;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<double> ticks;

  // Covers `values` with a margin. It is logarithmic if they are positive and far apart.
  static Axis around(std::string label, std::vector<double> values);
  static Axis linear(std::string label, double low, double high);

  // 0 at `low` and 1 at `high`.
  double share(double value) const;
};

// A titled frame with two axes, and room on its right for a key.
class Chart {
 public:
  static constexpr double kLeft = 80;
  static constexpr double kTop = 62;
  static constexpr double kWidth = 520;
  static constexpr double kHeight = 360;
  static constexpr double kKeyLeft = kLeft + kWidth + 20;

  Chart(const std::string& title, const std::string& subtitle, Axis x, Axis y, const std::vector<std::string>& key);

  Svg& svg() { return svg_; }
  Point place(Point value) const;
  void line(std::vector<Point> values, Stroke stroke);
  void add_key(const std::string& text, Stroke stroke);

 private:
  Axis x_;
  Axis y_;
  Svg svg_;
  double next_key_ = kTop + 10;
};

std::string tick_text(double value);

}  // namespace bitflock::cli
