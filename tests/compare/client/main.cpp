// The part of the comparison that runs on the fabric, under ibsim's preloaded library.
#include <iostream>
#include <string>
#include <vector>

#include "compare/client/verbs.hpp"

int main(int count, char** arguments) try {
    const std::vector<std::string> words{arguments + 1, arguments + count};
    if (words.size() == 3 && words[0] == "routes") {
        weft::compare::judge_routes(words[1], words[2]);
    } else if (words.size() == 3 && words[0] == "paths") {
        weft::compare::ask_for_paths(weft::Lid{std::stoul(words[1])},
                                     std::chrono::seconds{std::stoi(words[2])});
    } else {
        std::cerr << "usage: fabric-client routes TOPOLOGY RAILS | paths TOP_LID SECONDS\n";
        return 2;
    }
} catch (const std::exception& error) {
    std::cerr << "fabric-client: " << error.what() << '\n';
    return 1;
}
