#include "tests/benchmark/contestants/plan.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace bench {

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::string bytes(static_cast<size_t>(file.tellg()), '\0');
  file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

Plan read_plan(const std::string& path) {
  Plan plan;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) {
    std::vector<std::string> fields;
    std::istringstream parts(line + '\t');
    for (std::string field; std::getline(parts, field, '\t');) fields.push_back(field);
    const auto number = [&](size_t index) { return std::stoul(fields.at(index)); };
    if (fields.at(0) == "pack") {
      plan.pack = fields.at(1);
      plan.signer = fields.at(2);
      plan.product_key = fields.at(3);
    } else if (fields[0] == "program") {
      plan.programs.push_back(
          {fields.at(1), fields.at(2), fields.at(3), fields.at(4), fields.at(5)});
    } else {
      plan.launches.push_back({number(1),
                               fields.at(2),
                               {number(3), number(4)},
                               {number(5), number(6)},
                               {fields.begin() + 7, fields.end()}});
    }
  }
  return plan;
}

}  // namespace bench
