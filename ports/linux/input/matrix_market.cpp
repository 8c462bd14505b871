#include "input/readers.hpp"
#include "input/records.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

class MatrixMarket {
 public:
  MatrixMarket(Source& source, const InputOptions& options) : row_(source, ' '), undirected_(options.undirected) {
    skip_byte_order_mark(source);
  }

  Graph read() {
    try {
      read_banner();
      read_size();
      GraphBuilder builder(symmetric_ || undirected_ ? Mirror::implied : Mirror::listed);
      read_entries(builder);
      return builder.build(nodes_, {});
    } catch (const BadRow& bad) {
      throw Error("line {}: {}", row_.line_number(), bad.what());
    }
  }

 private:
  bool next() {
    while (row_.next()) {
      if (!has_comment_mark(row_[0])) return true;
    }
    return false;
  }

  void read_banner() {
    if (!row_.next()) throw Error("there are no nodes: the input is empty");
    const auto word = [this](std::size_t i) { return i < row_.size() ? ascii_lower(trimmed(row_[i])) : ""; };
    if (!is_one_of(word(0), "%%matrixmarket %matrixmarket") || word(1) != "matrix" || row_.size() != 5) {
      throw BadRow("expected a banner such as \"%%MatrixMarket matrix coordinate real symmetric\"");
    }
    const auto require = [&](std::size_t i, std::string_view words) {
      if (!is_one_of(word(i), words)) throw BadRow("{} is not one of: {}", in_quotes(word(i)), words);
    };
    require(2, "coordinate array");
    array_ = word(2) == "array";
    require(3, array_ ? "real double integer unsigned-integer" : "real double integer unsigned-integer pattern");
    pattern_ = word(3) == "pattern";
    require(4, "symmetric general");
    symmetric_ = word(4) == "symmetric";
  }

  void read_size() {
    if (!next()) throw BadRow("the file ends before the matrix's size");
    expect_cells(array_ ? 2 : 3, array_ ? "rows and columns" : "rows, columns and entries");
    const std::uint64_t rows = count(0);
    if (rows != count(1)) throw BadRow("the matrix is {} by {}, not square", rows, count(1));
    check_graph_size(rows, 0);
    entries_ = !array_ ? count(2) : symmetric_ ? rows * (rows + 1) / 2 : rows * rows;
    check_graph_size(rows, entries_);
    nodes_ = static_cast<std::uint32_t>(rows);
  }

  void read_entries(GraphBuilder& builder) {
    std::uint64_t seen = 0;
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    while (next()) {
      if (!array_) expect_cells(pattern_ ? 2 : 3, pattern_ ? "a row and a column" : "a row, a column and a value");
      const std::size_t count = array_ ? row_.size() : 1;
      seen += count;
      if (seen > entries_) throw BadRow("more entries than the {} that the size line gives", with_commas(entries_));
      if (!array_) builder.add(index(0), index(1), pattern_ ? 1 : value(2), row_.line_number());
      // An array goes down each column, from the diagonal if it is symmetric.
      for (std::size_t cell = 0; array_ && cell < count; ++cell) {
        if (const double entry = value(cell); entry != 0) builder.add(row, column, entry, row_.line_number());
        if (++row < nodes_) continue;
        ++column;
        row = symmetric_ ? column : 0;
      }
    }
    if (seen < entries_) throw BadRow("the file ends after {} of {} entries", with_commas(seen), with_commas(entries_));
  }

  void expect_cells(std::size_t cells, const char* meaning) const {
    if (row_.size() != cells) throw BadRow("expected {}, but found {}", meaning, counted(row_.size(), "cell"));
  }

  std::uint64_t count(std::size_t cell) const {
    if (const auto whole = parse_count(trimmed(row_[cell]))) return *whole;
    throw BadRow("{} is not a whole number", in_quotes(trimmed(row_[cell])));
  }

  std::uint32_t index(std::size_t cell) const {
    const std::uint64_t number = count(cell);
    if (number == 0 || number > nodes_) throw BadRow("the index {} is not from 1 to {}", number, nodes_);
    return static_cast<std::uint32_t>(number - 1);
  }

  double value(std::size_t cell) const {
    if (const auto number = parse_number(trimmed(row_[cell]))) return *number;
    throw BadRow("{} is not a number", in_quotes(trimmed(row_[cell])));
  }

  Records row_;
  bool undirected_;
  bool array_ = false;
  bool pattern_ = false;
  bool symmetric_ = false;
  std::uint32_t nodes_ = 0;
  std::uint64_t entries_ = 0;
};

}  // namespace

Graph read_matrix_market(Source& source, const InputOptions& options) { return MatrixMarket(source, options).read(); }

}  // namespace bitflock::cli
