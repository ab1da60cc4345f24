// Basic and Pro in one folder. Basic draws a fractal, and Pro embosses it. A shop unlocks Pro with
//
//     clpack license --grant pro.product.pem --to development.product.pub --sign shop.sign.pem
//         --customer Acme --expires 2027-12-31 -o acme.license
//
// These keys are in clpack-keys/ of the build folder.
#include <clpack/embedded.h>

#include <iostream>
#include <string>

#include "canvas.h"

namespace {

// False if the customer has none.
bool ask_for_license(clpack::Keys& keys) {
  std::cout << "For Pro, type the path of a license. For Basic, press Enter.\n" << std::flush;
  std::string path;
  if (!std::getline(std::cin, path) || path.empty()) return false;
  try {
    const clpack::LicenseTerms terms = keys.add_license_file(path);
    std::cout << "Licensed to " << terms.customer << '\n';
  } catch (const clpack::Error& refusal) {
    std::cout << refusal.what() << '\n';
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: sample_editions FOLDER OUT.bmp\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  clpack::Keys keys = clpack::embedded::keys();
  const auto basic = clpack::Pack::open(folder / "basic.clpack", keys);

  canvas picture = canvas_open();
  const auto draw = [&](const clpack::Pack& pack, const char* name) {
    canvas_draw(&picture, pack.load(picture.context, picture.device, name).get(), name);
    canvas_save(&picture, argv[2]);
  };
  draw(basic, "fractal");

  // A license takes effect at the next open, so the product need not start again.
  const std::filesystem::path pro = folder / "pro.clpack";
  bool has_pro = clpack::Pack::can_open(pro, keys);
  while (!has_pro) {
    std::cout << "Pro is locked: " << clpack_error_message() << '\n';
    if (!ask_for_license(keys)) break;
    has_pro = clpack::Pack::can_open(pro, keys);
  }
  if (has_pro) draw(clpack::Pack::open(pro, keys), "emboss");
  std::cout << "Drawn by " << (has_pro ? "Pro" : "Basic") << '\n';
  canvas_close(&picture);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
