#pragma once

#include <stdexcept>

namespace rloracle {

/// Anything that the user can mend. The message gives the place, the cause and the remedy, and
/// the command line ends with status 2. Verdicts are results, never errors.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A malformed file, number or option.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A well-formed question that has no answer, such as a value that is infinite.
class DomainError : public Error {
 public:
  using Error::Error;
};

/// A question past one of the stated limits.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace rloracle
