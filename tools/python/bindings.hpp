#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "rloracle/cli/results.hpp"
#include "rloracle/io/model_arrays.hpp"

// The extension rloracle._core. It is private: the modules in rloracle/ are its typed face.

namespace rloracle::python {

namespace nb = nanobind;
using namespace nb::literals;

// Each is defined in the file of its name, and called in module.cpp.
void bind_calls(nb::module_& module);
void bind_model(nb::module_& module);
void bind_solving(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_functions(nb::module_& module);

/// Runs `work`, which must not touch Python objects, without the GIL. Progress shows on a terminal,
/// Ctrl-C stops it, and its notices, whether it lists or prints them, become warnings.
void run_released(const std::function<void(Notices&)>& work);

/// The same for work with a result.
template <class Work>
auto released(const Work& work) {
  std::optional<decltype(work(std::declval<Notices&>()))> result;
  run_released([&](Notices& notices) { result.emplace(work(notices)); });
  return std::move(*result);
}

/// The same for a command's work, with no more threads than --threads allows.
template <class Work>
auto released(const cli::Arguments& arguments, const Work& work) {
  return released([&](Notices& /*notices*/) {
    const std::optional<ThreadLimit> limit = cli::thread_limit(arguments);
    return work();
  });
}

/// Offers a command's work to Python. `names` are those of its inputs after the arguments.
template <class Result, class... Inputs, class... Names>
void offer_work(nb::module_& module, const char* name,
                Result (*work)(const cli::Arguments&, const Inputs&...), Names... names) {
  module.def(
      name,
      [work](const cli::Arguments& arguments, const Inputs&... inputs) {
        return released(arguments, [&] { return work(arguments, inputs...); });
      },
      "arguments"_a, names...);
}

template <class Entry>
using InputArray = nb::ndarray<const Entry, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class Entry>
using OutputArray = nb::ndarray<nb::numpy, Entry, nb::ndim<1>>;
/// What rloracle._numbers.numbers returns.
using InputNumbers = std::variant<InputArray<double>, InputArray<float>, std::vector<std::string>>;

template <class Entry>
[[nodiscard]] std::span<const Entry> span_of(const InputArray<Entry>& array) {
  return {array.data(), array.size()};
}
[[nodiscard]] NumberArray numbers_of(const InputNumbers& numbers);

/// A NumPy array of entry(0), entry(1), ...
template <class Entry, class Make>
[[nodiscard]] OutputArray<Entry> make_array(std::size_t size, const Make& entry) {
  auto* data = new Entry[size];
  const nb::capsule owner(data, [](void* block) noexcept { delete[] static_cast<Entry*>(block); });
  for (std::size_t k = 0; k < size; ++k) data[k] = entry(k);
  return {data, {size}, owner};
}

[[nodiscard]] inline OutputArray<double> array_of(std::span<const double> values) {
  return make_array<double>(values.size(), [&](std::size_t i) { return values[i]; });
}

/// A numerator and a denominator in lowest terms, for rloracle._numbers.fraction.
using Ratio = std::pair<nb::int_, nb::int_>;
[[nodiscard]] Ratio ratio_of(const Rational& x);

/// All that `write` writes.
[[nodiscard]] std::string written_text(const std::function<void(Sink&)>& write);

}  // namespace rloracle::python
