#pragma once

#include "rloracle/sheets/sheet.hpp"

namespace rloracle::cli {

/// Tables for a terminal, with enclosures rounded to `places`.
void write_sheet_text(Sink& sink, const Sheet& sheet, long places);

}  // namespace rloracle::cli
