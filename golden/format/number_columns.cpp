#include "rloracle/format/number_columns.hpp"

#include <map>
#include <utility>

#include "rloracle/core/number_text.hpp"
#include "rloracle/core/parallel.hpp"

namespace rloracle {

TextColumn fraction_texts(const EnclosureVector& values) {
  std::vector<Rational> fractions = values.midpoints();
  TextColumn column(values.size());
  parallel_for(values.size(), 4 * TextColumn::piece_size, [&](std::size_t begin, std::size_t end) {
    std::map<Integer, std::string> denominators;  // most entries share one of a few
    for (auto i = static_cast<Index>(begin); i < end; ++i) {
      std::string& text = column.text_for(i);
      append_decimal(text, mpq_numref(raw(fractions[i])), 0);
      if (mpz_cmp_ui(mpq_denref(raw(fractions[i])), 1) != 0) {
        const auto [place, fresh] = denominators.try_emplace(denominator(fractions[i]), "/");
        if (fresh) append_decimal(place->second, raw(place->first), 0);
        text += place->second;
      }
      column.end_entry(i);
      fractions[i] = Rational();
    }
  });
  return column;
}

DecimalEnds::DecimalEnds(const EnclosureVector& values, std::size_t places)
    : lower(values.size()), upper(values.size()), middle(values.size()) {
  const Integer unit = power_of_ten(places);
  const Integer twice_unit = 2 * unit;
  parallel_for(values.size(), 16 * TextColumn::piece_size, [&](std::size_t begin, std::size_t end) {
    Integer low;
    Integer high;
    Integer product;
    const Scale* recent = nullptr;
    mp_bitcnt_t twos = 0;
    Integer odd;
    for (auto i = static_cast<Index>(begin); i < end; ++i) {
      const Scale& scale = values.scale(i);
      mpz_sub(raw(low), values.numerator(i), raw(scale.radius));
      mpz_add(raw(high), values.numerator(i), raw(scale.radius));
      // Most of an enclosure's denominator is a power of two, which a shift divides by.
      if (&scale != std::exchange(recent, &scale)) {
        twos = mpz_scan1(raw(scale.denominator), 0);
        odd = scale.denominator >> twos;
      }
      mpz_mul(raw(product), raw(low), raw(unit));
      mpz_fdiv_q_2exp(raw(low), raw(product), twos);
      mpz_mul(raw(product), raw(high), raw(unit));
      mpz_cdiv_q_2exp(raw(high), raw(product), twos);
      if (odd != 1) {
        mpz_fdiv_q(raw(low), raw(low), raw(odd));
        mpz_cdiv_q(raw(high), raw(high), raw(odd));
      }
      append_decimal(lower.text_for(i), raw(low), places);
      append_decimal(upper.text_for(i), raw(high), places);
      lower.end_entry(i);
      upper.end_entry(i);
      middle[i] = to_double(raw(low += high), raw(twice_unit));
    }
  });
}

}  // namespace rloracle
