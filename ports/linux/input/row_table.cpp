// Tables with a row for each channel.

#include <algorithm>
#include <cmath>

#include "input/columns.hpp"
#include "input/readers.hpp"
#include "input/spool.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// Whether the values go up by one and the same step.
bool counts_up(const std::vector<double>& values) {
  const double step = values.size() < 8 ? 0 : values[1] - values[0];
  const auto uneven = [step](double a, double b) { return !(std::abs(b - a - step) <= 1e-3 * step); };
  return step > 0 && std::adjacent_find(values.begin(), values.end(), uneven) == values.end();
}

}  // namespace

void read_channel_rows(Table& table, SampleSink& sink) {
  const std::optional<std::uint32_t> name_column = find_name_column(table, false);
  const std::vector<std::uint32_t> samples = choose_value_columns(table, name_column);
  Names names;
  std::vector<std::uint64_t> places;
  std::vector<double> values(samples.size());
  Spool spool;
  std::size_t number = 0;
  table.for_each_row([&](const Records& row) {
    std::string name = row_name(row, name_column, ++number);
    const bool time = is_time_name(name);
    if (!time) table.read_values(row, samples, values.data());
    if (time || counts_up(values)) {
      table.notes().push_back(fmt::format("left out row {}: a time or index", in_quotes(name)));
      return;
    }
    check_channel_count(names.size() + 1);
    names.push_back(std::move(name));
    places.push_back(number);
    spool.append(values.data(), values.size() * sizeof(double));
  });
  if (names.empty() || samples.empty()) throw Error("there are no samples: the table has no values");

  make_unique(names, places, "row");
  sink.start(std::move(names));
  spool.for_each_column(places.size(), samples.size(), sizeof(double),
                        [&sink](const char* sample) { sink.push_values(reinterpret_cast<const double*>(sample)); });
}

}  // namespace bitflock::cli
