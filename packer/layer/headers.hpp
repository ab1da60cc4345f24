#pragma once

#include "packer/layer/events.hpp"

namespace clpack::layer {

using Header = sdk::drop_in::SourceUnit::Header;

// Every header that the text can include, read now because the application may soon remove it. One
// include folder with these names in it takes the place of the unit's -I options and own headers.
std::vector<Header> collect_headers(const sdk::drop_in::SourceUnit& unit);

// Where a define gives the absolute path of headers, as -DFOLDER=/opt/acme/cl does, this makes it
// -DFOLDER=cl and names the headers to match. A recording is then the same wherever the application
// is installed. Gives the folders that the defines named.
Fields make_header_defines_relative(RecordedProgram::Unit& unit);

}  // namespace clpack::layer
