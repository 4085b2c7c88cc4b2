// What every call has in common: options going in, and errors, notices and progress coming out.

#include "bindings.hpp"
#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/progress.hpp"

namespace rloracle::python {
namespace {

/// A message may quote bytes of a file that are not UTF-8, and names options as a shell has them.
nb::object message_text(const std::string& text) {
  const nb::object decoded =
      nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  return nb::module_::import_("rloracle._feedback").attr("with_keywords")(decoded);
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* kind, const Error& error) {
    const nb::object type = nb::module_::import_("rloracle.errors").attr(kind);
    PyErr_SetObject(type.ptr(), message_text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const DomainError& error) {
    raise("DomainError", error);
  } catch (const LimitError& error) {
    raise("LimitError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

/// Hexadecimal takes linear time, and Python's limit on digits does not apply to it.
nb::int_ python_integer(mpz_srcptr x) {
  std::string digits(mpz_sizeinbase(x, 16) + 2, '\0');
  PyObject* number = PyLong_FromString(mpz_get_str(digits.data(), 16, x), nullptr, 16);
  if (number == nullptr) throw nb::python_error();
  return nb::steal<nb::int_>(number);
}

}  // namespace

void run_released(const std::function<void(Notices&)>& work) {
  const nb::object feedback = nb::module_::import_("rloracle._feedback").attr("Feedback")();
  Notices notices;
  std::exception_ptr failure;
  try {
    const nb::gil_scoped_release unlocked;
    const cli::NoticeScope collecting(notices);
    const ProgressScope observing([&](std::string_view stage, double share) {
      const nb::gil_scoped_acquire locked;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      feedback.attr("progress")(stage, share);
    });
    Notices listed;
    work(listed);
    cli::print_notices(listed);
  } catch (...) {
    failure = std::current_exception();
  }
  feedback.attr("wipe")();
  if (failure) std::rethrow_exception(failure);
  for (const std::string& notice : notices) feedback.attr("notice")(message_text(notice));
}

NumberArray numbers_of(const InputNumbers& numbers) {
  if (const auto* doubles = std::get_if<0>(&numbers)) return span_of(*doubles);
  if (const auto* floats = std::get_if<1>(&numbers)) return span_of(*floats);
  return std::span<const std::string>(std::get<2>(numbers));
}

Ratio ratio_of(const Rational& x) {
  return {python_integer(mpq_numref(raw(x))), python_integer(mpq_denref(raw(x)))};
}

std::string written_text(const std::function<void(Sink&)>& write) {
  return released([&](Notices& /*notices*/) {
    Sink sink;
    write(sink);
    return sink.text();
  });
}

void bind_calls(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  module.def("require_few_features", require_few_features, "rows"_a, "features"_a);
  module.def("require_linear_width", require_linear_width, "features"_a);
  nb::class_<Policy>(module, "Policy").doc() = "A policy of one model.";
  nb::class_<cli::Arguments>(module, "Arguments", "Options by their names on the command line.")
      .def(nb::init<std::map<std::string, std::vector<std::string>>>(), "given"_a)
      .def_rw("command", &cli::Arguments::command)
      .def_rw("row_width", &cli::Arguments::row_width)
      .def(
          "set_policy",
          [](cli::Arguments& arguments, const std::string& option, const Policy& policy) {
            arguments.policies.insert_or_assign(option, policy);
          },
          "option"_a, "policy"_a)
      .def(
          "set_model",
          [](cli::Arguments& arguments, std::shared_ptr<const Model> model) {
            arguments.model = std::move(model);
          },
          "model"_a)
      .def(
          "set_table",
          [](cli::Arguments& arguments, const std::string& option, const InputArray<double>& values,
             bool by_action) {
            arguments.tables[option] = {by_action, {values.data(), values.data() + values.size()}};
          },
          "option"_a, "values"_a, "by_action"_a)
      .def(
          "set_initial",
          [](cli::Arguments& arguments, const InputNumbers& values) {
            const NumberAllowance allowance;
            arguments.initial = values_from_array(numbers_of(values));
          },
          "values"_a);
}

}  // namespace rloracle::python
