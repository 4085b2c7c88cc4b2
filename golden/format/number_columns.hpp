#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/enclosure_vector.hpp"

namespace rloracle {

/// The JSON text of each entry of a vector, made in pieces on all threads.
class TextColumn {
 public:
  /// How many entries one thread writes at a time.
  static constexpr Index piece_size = 64;

  explicit TextColumn(Index size) : pieces_((size + piece_size - 1) / piece_size), ends_(size) {}

  /// Where entry i is to be appended, after the earlier entries of its piece.
  [[nodiscard]] std::string& text_for(Index i) { return pieces_[i / piece_size]; }
  void end_entry(Index i) { ends_[i] = text_for(i).size(); }

  [[nodiscard]] std::string_view operator[](Index i) const {
    const std::size_t begin = i % piece_size == 0 ? 0 : ends_[i - 1];
    return std::string_view(pieces_[i / piece_size]).substr(begin, ends_[i] - begin);
  }

 private:
  std::vector<std::string> pieces_;
  std::vector<std::size_t> ends_;
};

/// "7/2", in lowest terms, for each entry of an exact vector.
[[nodiscard]] TextColumn fraction_texts(const EnclosureVector& values);

/// The ends of each entry, rounded outward, and the double nearest to the middle of those.
struct DecimalEnds {
  DecimalEnds(const EnclosureVector& values, std::size_t places);

  TextColumn lower;
  TextColumn upper;
  std::vector<double> middle;
};

}  // namespace rloracle
