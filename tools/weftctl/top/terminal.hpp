// `weftctl top` on a terminal, through ncurses.
#pragma once

#include "base/result.hpp"
#include "weftctl/top/browser.hpp"

namespace weft::ctl::top {

// Until the user quits, or the terminal goes away.
Result<> run_on_terminal(Browser& browser);

}  // namespace weft::ctl::top
