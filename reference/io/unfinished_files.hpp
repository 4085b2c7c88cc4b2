#pragma once

#include <string>

namespace rloracle {

/// Notes a temporary file, whose name must stay as it is until it is forgotten.
void note_unfinished(const std::string& path);
void forget_unfinished(const std::string& path);

/// For a program that is about to end without unwinding.
void remove_unfinished();

/// Makes Ctrl-C, a hang-up and a request to terminate remove the noted files before they end the
/// process, and a file past the size limit an error. It sets signal handlers, so it is for programs
/// to call.
void remove_unfinished_on_signals();

}  // namespace rloracle
