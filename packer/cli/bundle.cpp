// `clpack bundle`: a copy of the SDK's ready-made library, with the packs' names and keys filled
// in.
#include <algorithm>
#include <set>

#include "packer/cli/commands.hpp"
#include "packer/cli/loader_replacement.hpp"
#include "packer/cli/output.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/layer/events.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/bundle/contents.hpp"

namespace clpack::packer {
namespace {

using sdk::bundle::ReservedRoom;

struct BundleOptions {
  Strings packs;
  EmbeddingOptions embedding;
  std::string sdk;
  bool allow_driver_caches = false;
  std::string output;
};

// False if none of the keys opens it, as with an edition that is sold apart.
bool check_bundled_pack(sdk::SignedPack pack, const sdk::KeyRing& keys, const std::string& file) {
  pack.verify_blobs();
  try {
    require_texts(sdk::PackReader(std::move(pack), keys), file);
    return true;
  } catch (const sdk::Failure& failure) {
    if (failure.status() != CLPACK_ERROR_WRONG_KEY) throw;
    return false;
  }
}

void describe_packs(const BundleOptions& options, schema::BundleContentsT& contents) {
  const sdk::KeyRing keys =
      ReadingOptions{options.embedding.keys.signers, options.embedding.keys.product_keys}
          .key_ring();
  std::set<std::string> names;
  Strings closed;
  for (const std::string& file : options.packs) {
    auto& bundled = *contents.packs.emplace_back(std::make_unique<schema::BundledPackT>());
    bundled.file = Path(file).filename();
    if (!names.insert(bundled.file).second) fail("two of the packs are named {}", bundled.file);
    try {
      sdk::SignedPack pack(sdk::PackSource{Path(file)}, keys);
      const sdk::PackLabel label = pack.header().label;
      bundled.product = label.product;
      bundled.min_release = label.release;
      bundled.interface_number = label.interface_number;
      if (!check_bundled_pack(std::move(pack), keys, file)) closed.push_back(file);
    } catch (const sdk::Failure& failure) {
      fail("{}: {}", file, failure.what());
    }
  }
  const bool takes_licenses = !options.embedding.keys.licenses.empty();
  if (!takes_licenses && closed.size() == options.packs.size()) {
    fail("no --key opens {}", sdk::join(closed, " or "));
  }
  for (const std::string& file : closed) {
    print_warning(fmt::format("no --key opens {}, so its stand-ins will not build without {}", file,
                              takes_licenses ? "a license" : "--licenses"));
  }
}

schema::BundleContentsT bundle_contents(const BundleOptions& options) {
  schema::BundleContentsT contents;
  describe_packs(options, contents);
  contents.keys = options.embedding.masked_keys();
  contents.allow_driver_caches = options.allow_driver_caches;
  return contents;
}

void fill_reserved_room(Bytes& library, const schema::BundleContentsT& contents) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(schema::BundleContents::Pack(builder, &contents));
  const ByteView plain(builder.GetBufferPointer(), builder.GetSize());
  if (plain.size() > sdk::bundle::kContentsSize) {
    fail("the packs' names and the keys take {} bytes, past a bundle's limit of {}", plain.size(),
         sdk::bundle::kContentsSize);
  }
  ReservedRoom room;
  const size_t place = sdk::text_of(library).find(room.marker.data(), 0, room.marker.size());
  if (place == std::string_view::npos || library.size() - place < sizeof room) {
    fail("the SDK's library is damaged, or is not of this packer's version, " CLPACK_VERSION);
  }
  sdk::fill_random(room.mask);
  room.masked = room.mask;
  std::ranges::transform(plain, room.mask, room.masked.begin(), std::bit_xor());
  std::memcpy(&library[place], &room, sizeof room);
}

void write_bundle(const BundleOptions& options) {
  const Path folder = options.output;
  LoaderReplacement library = LoaderReplacement::from_sdk("clpack-bundle", options.sdk);
  fill_reserved_room(library.bytes, bundle_contents(options));

  if (exists(folder / layer::kWindowsFolder)) {
    fail("{} holds the product key or the source, and must not ship. Remove it, or use --collect",
         (folder / layer::kWindowsFolder).native());
  }
  create_directories(folder);
  library.check_place(folder);
  for (const Path pack : options.packs) check_output(folder / pack.filename());
  for (const Path pack : options.packs) copy_output(pack, folder / pack.filename());
  library.write(folder);
  fmt::print(stderr, "clpack: added {} and {} to {}.\n", library.name,
             counted(options.packs.size(), "pack"), options.output);
  if (!library.is_for_windows()) {
    fmt::print(stderr,
               "Start the application with that folder in LD_LIBRARY_PATH, unless its run path "
               "names the folder.\n");
  }
}

}  // namespace

Subcommand bundle_command() {
  const auto options = std::make_shared<BundleOptions>();
  return {
      "bundle",
      "Add the packs, and a library that answers from them, to a folder to ship",
      "The library takes the OpenCL loader's name and holds the SDK and the keys. It builds the "
      "application's programs from the packs, and passes every other call to the system's loader. "
      "So the application can be in any language, and is neither changed nor linked again.",
      {"clpack bundle app.clpack --trust acme.sign.pub --key acme.product.pem -o ship",
       "clpack bundle app.clpack --trust acme.sign.pub --key acme.product.pem --sdk windows-sdk "
       "-o ship"},
      joined({{"PACK", "FILE", "The packs", &options->packs, kRequired},
              options->embedding.keys.trust_parameter(),
              options->embedding.keys.key_parameter(kRequired),
              {"--sdk", "DIR", "The unpacked SDK archive of another platform, such as Windows",
               &options->sdk},
              {"--allow-driver-caches", "", "Let drivers write the decrypted code to disk",
               &options->allow_driver_caches},
              {"-o,--output", "DIR", "The folder to add to", &options->output, kRequired}},
             options->embedding.license_parameters()),
      [options] { write_bundle(*options); }};
}

}  // namespace clpack::packer
