#include "rloracle/core/enclosure_vector.hpp"

#include <algorithm>
#include <map>

#include "rloracle/core/parallel.hpp"

namespace rloracle {
namespace {

constexpr std::size_t batch_size = 256;

/// A number that every prime shared by `primes` and one of the nonzero number(k) divides. Such a
/// prime divides their product, so one gcd serves all of them.
template <class Number>
Integer primes_shared(std::size_t count, const Number& number, const Integer& primes) {
  Integer product = 1;
  Integer wide;
  for (std::size_t k = 0; k < count; ++k) {
    if (mpz_size(number(k)) == 0) continue;
    mpz_mul(raw(wide), raw(product), number(k));
    mpz_tdiv_r(raw(product), raw(wide), raw(primes));
  }
  return gcd(product, primes);
}

/// The same for a scale's suspects. 0 unless they are shorter than so many entries' numerators.
Integer primes_of_suspects(const Scale& scale, std::size_t entries) {
  if (!scale.suspects) return 0;
  const std::vector<Integer>& suspects = *scale.suspects;
  std::size_t limbs = 0;
  for (const Integer& suspect : suspects) limbs += mpz_size(raw(suspect));
  if (4 * limbs > 3 * entries * mpz_size(raw(scale.denominator))) return 0;
  constexpr std::size_t piece = 2 * batch_size;
  std::vector<Integer> found((suspects.size() + piece - 1) / piece);
  parallel_for(suspects.size(), piece, [&](std::size_t begin, std::size_t end) {
    found[begin / piece] = primes_shared(
        end - begin, [&](std::size_t k) { return raw(suspects[begin + k]); }, scale.primes);
  });
  Integer all = 1;
  for (const Integer& primes : found) all = lcm(all, primes);
  return all;
}

/// A gcd with the scale's primes costs little beside the rest of the work on an entry.
bool has_short_primes(const Scale& scale) {
  return mpz_size(raw(scale.primes)) <= 1 + mpz_size(raw(scale.denominator)) / 8;
}

/// How many entries from the front have nearly the same long primes, which go into `primes`.
std::size_t batch_length(const EnclosureVector& values, std::span<const Index> order,
                         Integer& primes) {
  primes = values.scale(order[0]).primes;
  const long most_bits = bit_length(primes) * 9 / 8;
  std::size_t length = 1;
  for (; length < order.size(); ++length) {
    if (values.scale_index(order[length]) == values.scale_index(order[length - 1])) continue;
    const Scale& scale = values.scale(order[length]);
    if (has_short_primes(scale) || bit_length(scale.primes) > most_bits) break;
    Integer joined = lcm(primes, scale.primes);
    if (bit_length(joined) > most_bits) break;
    primes = std::move(joined);
  }
  return length;
}

void assign_reduced(Rational& result, mpz_srcptr numerator, const Integer& denominator,
                    const Integer& shared_primes) {
  mpq_set_num(raw(result), numerator);
  mpq_set_den(raw(result), raw(denominator));
  cancel(mpq_numref(raw(result)), mpq_denref(raw(result)), shared_primes);
}

}  // namespace

void cancel(mpz_ptr numerator, mpz_ptr denominator, const Integer& shared_primes) {
  if (mpz_sgn(numerator) == 0) {
    mpz_set_ui(denominator, 1);
    return;
  }
  thread_local Integer common;
  mpz_gcd(raw(common), numerator, raw(shared_primes));
  while (common != 1) {
    mpz_gcd(raw(common), raw(common), denominator);
    if (common == 1) return;
    mpz_divexact(numerator, numerator, raw(common));
    mpz_divexact(denominator, denominator, raw(common));
    common *= common;  // a high power of a prime goes in few rounds
    mpz_gcd(raw(common), raw(common), numerator);
  }
}

EnclosureVector::EnclosureVector(std::span<const Rational> values)
    : EnclosureVector(std::vector<Enclosure>(values.begin(), values.end())) {}

EnclosureVector::EnclosureVector(std::span<const Enclosure> values) : entries_(values.size()) {
  std::map<std::pair<Integer, Integer>, Index> known = {{{1, 0}, integers}};
  for (Index i = 0; i < size(); ++i) {
    const Rational middle = values[i].midpoint();
    const Rational half_width = values[i].upper - middle;
    const Integer common = lcm(denominator(middle), denominator(half_width));
    const auto over_common = [&](const Rational& x) {
      return boost::multiprecision::numerator(x) * (common / denominator(x));
    };
    const auto [place, fresh] = known.try_emplace({common, over_common(half_width)});
    if (fresh) place->second = add_scale({common, place->first.second});
    set(i, raw(over_common(middle)), place->second);
  }
}

bool EnclosureVector::is_exact() const {
  return std::ranges::all_of(scales_, [](const Scale& scale) { return scale.radius == 0; });
}

Rational EnclosureVector::radius() const {
  Rational largest;
  for (const Scale& scale : scales_) {
    if (scale.radius != 0) largest = std::max(largest, fraction(scale.radius, scale.denominator));
  }
  return largest;
}

Rational EnclosureVector::magnitude() const {
  std::vector<Integer> largest(scales_.size());
  for (Index i = 0; i < size(); ++i) {
    Integer& top = largest[scale_index(i)];
    if (mpz_cmpabs(numerator(i), raw(top)) > 0) mpz_abs(raw(top), numerator(i));
  }
  Rational result;
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    // Rounded up to about 32 bits, so that a long denominator costs no gcd.
    Integer bound = largest[k] + scales_[k].radius;
    const long shift = std::max(0L, 32 + bit_length(scales_[k].denominator) - bit_length(bound));
    bound <<= shift;
    mpz_cdiv_q(raw(bound), raw(bound), raw(scales_[k].denominator));
    result = std::max(result, fraction(bound, Integer(1) << shift));
  }
  return result;
}

Enclosure EnclosureVector::operator[](Index i) const {
  const Scale& shared = scale(i);
  Rational middle;
  assign_reduced(middle, numerator(i), shared.denominator, shared.primes);
  if (shared.radius == 0) return middle;
  const Rational radius = fraction(shared.radius, shared.denominator);
  return {middle - radius, middle + radius};
}

std::vector<Rational> EnclosureVector::midpoints() const {
  std::vector<Index> order(size());
  for (Index i = 0; i < size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](Index i) { return scale_index(i); });

  std::vector<std::size_t> uses(scales_.size());
  for (const Entry& entry : entries_) ++uses[entry.scale];
  std::vector<Integer> cancelling;
  cancelling.reserve(uses.size());
  for (std::size_t k = 0; k < uses.size(); ++k) {
    cancelling.push_back(primes_of_suspects(scales_[k], uses[k]));
  }

  std::vector<Rational> result(size());
  parallel_for(order.size(), batch_size, [&](std::size_t begin, std::size_t end) {
    Integer primes;
    while (begin < end) {
      std::span<const Index> batch(order.data() + begin, end - begin);
      if (cancelling[scale_index(batch[0])] != 0) {
        batch = batch.first(1);
        primes = cancelling[scale_index(batch[0])];
      } else if (has_short_primes(scale(batch[0]))) {
        batch = batch.first(1);
        primes = scale(batch[0]).primes;
      } else {
        batch = batch.first(batch_length(*this, batch, primes));
        const auto top = [&](std::size_t k) { return numerator(batch[k]); };
        if (batch.size() > 1) primes = primes_shared(batch.size(), top, primes);
      }
      for (const Index i : batch) {
        assign_reduced(result[i], numerator(i), scale(i).denominator, primes);
      }
      begin += batch.size();
    }
  });
  return result;
}

std::vector<Enclosure> EnclosureVector::enclosures() const {
  std::vector<Rational> radii;
  radii.reserve(scales_.size());
  for (const Scale& shared : scales_) radii.push_back(fraction(shared.radius, shared.denominator));
  std::vector<Rational> middles = midpoints();
  std::vector<Enclosure> result;
  result.reserve(size());
  for (Index i = 0; i < size(); ++i) {
    const Rational& radius = radii[scale_index(i)];
    Rational lower = middles[i];
    if (!radius.is_zero()) {
      lower -= radius;
      middles[i] += radius;
    }
    result.emplace_back(std::move(lower), std::move(middles[i]));
  }
  return result;
}

double EnclosureVector::nearest_double(Index i) const {
  return to_double(numerator(i), raw(scale(i).denominator));
}

Index EnclosureVector::add_scale(Scale scale) {
  scales_.push_back(std::move(scale));
  return static_cast<Index>(scales_.size() - 1);
}

void EnclosureVector::widen(const Rational& radius) {
  if (radius == 0) return;
  // Each denominator becomes fine enough to hold the radius to within a part in 256.
  const long needed = 10 - magnitude_bits(radius);
  EnclosureVector wider(size());
  std::vector<long> shifts;
  for (const Scale& old : scales_) {
    shifts.push_back(std::max(0L, needed + 1 - bit_length(old.denominator)));
    const Integer finer = old.denominator << shifts.back();
    wider.add_scale(
        {finer, (old.radius << shifts.back()) + round_up(radius * finer), 2 * old.primes});
  }
  Integer shifted;
  for (Index i = 0; i < size(); ++i) {
    mpz_mul_2exp(raw(shifted), numerator(i), shifts[scale_index(i)]);
    wider.set(i, raw(shifted), scale_index(i) + 1);
  }
  *this = std::move(wider);
}

}  // namespace rloracle
