#pragma once

#include <optional>
#include <string_view>

namespace rloracle {

/// Bounds what one file's numbers may cost, since a few characters such as 7e99999 can stand for a
/// long one. A reader holds one while it reads. Those within it on the same thread share its count.
class NumberAllowance {
 public:
  NumberAllowance();
  NumberAllowance(const NumberAllowance&) = delete;
  NumberAllowance& operator=(const NumberAllowance&) = delete;
  ~NumberAllowance();

  /// Call before making a number of so many digits, or doing as much work. Throws LimitError once
  /// the allowance is spent. Short numbers are free, as are all outside a reader.
  static void spend(double digits);

 private:
  double spent_ = 0;
};

/// 0 or an infinity, for a decimal whose exponent alone puts it past the range of doubles.
[[nodiscard]] std::optional<double> beyond_doubles(std::string_view text);

}  // namespace rloracle
