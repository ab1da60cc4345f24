// The packs that the drop-in answers from. Any number of threads may use them.
#pragma once

#include <functional>

#include "sdk/drivers/program.hpp"
#include "sdk/dropin/leading_defines.hpp"
#include "sdk/dropin/source_build.hpp"
#include "sdk/load/pack.hpp"
#include "sdk/load/report.hpp"

namespace clpack::sdk::drop_in {

// `open` gives a pack that is never closed, or throws a Failure. It is called at first need, and
// after a failure again by retry_closed_packs. Until it succeeds, the pack has no programs. `name`
// is for messages.
void add_pack(std::function<const Pack*()> open, std::string name = {});
void retry_closed_packs();

// A sentence for each pack that has failed to open. Empty if none has.
std::string closed_packs_text();

std::vector<const Pack*> packs_with_libraries();

// Looks for the text among the packs' programs.
LeadingDefines recognise(std::string_view text);

// Whether the text is a packed program's, or that of some of its files in a row.
bool is_packed_text(const Fingerprint& text);

// Whether a packed program has the request's text and takes its options.
bool is_packed_request(const BuildRequest& request);

// The same, for a program from a pack of format 2.
bool is_request_of_format_2(const BuildRequest& request);

// Whether a packed program can include a header with this text.
bool is_packed_header(std::string_view text);

// Throws CLPACK_ERROR_NO_SUCH_PROGRAM unless a program was packed from the request's text and the
// unit's headers. An application may generate a header, and so get different code from one text.
void require_packed_unit(const BuildRequest& request, const SourceUnit& unit);

struct PackedBuild {
  ProgramHandle program;
  std::shared_ptr<const Report> report;
};

// Loads the packed program, or else builds `units` with the libraries that they call.
// Throws the Failure of a load; CLPACK_ERROR_NO_SUCH_PROGRAM if no pack has the text, or has it
// with other headers or line numbers than `units`.
PackedBuild load_request(const BuildRequest& request, std::span<const SourceUnit> units,
                         cl_context context, DeviceList devices);

// Decides how many leading #define lines count as -D options. For `#define N 4` and then blur.cl,
// that is one if blur.cl was packed with -DN=4. It takes the fewest that give a packed request, or
// else the fewest that leave a packed text, or else all.
BuildRequest best_request(const LeadingDefines& defines, std::string_view options);

}  // namespace clpack::sdk::drop_in
