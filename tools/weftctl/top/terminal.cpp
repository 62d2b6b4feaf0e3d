#include "weftctl/top/terminal.hpp"

#include <array>
#include <clocale>
#include <map>
#include <memory>

#include <langinfo.h>
#include <unistd.h>

// Its macros, such as move and erase, would rewrite C++.
#define NCURSES_NOMACROS
#include <ncurses.h>

namespace weft::ctl::top {
namespace {

constexpr int refresh_milliseconds = 1000;
constexpr short alarm_colours = 1;
constexpr int escape_key = 27;
constexpr int interrupt_key = 3;
constexpr std::string_view key_help =
    "Enter open  Esc back  Tab rank  <- -> [ ] time  t go to  h hold  l live  q quit";

std::optional<Key> key_for(int code) {
    const std::map<int, Key> keys{{KEY_UP, Key::up},         {'k', Key::up},
                                  {KEY_DOWN, Key::down},     {'j', Key::down},
                                  {'\n', Key::open},         {KEY_ENTER, Key::open},
                                  {escape_key, Key::back},   {KEY_BACKSPACE, Key::back},
                                  {'\t', Key::next_ranking}, {KEY_LEFT, Key::earlier},
                                  {KEY_RIGHT, Key::later},   {'[', Key::much_earlier},
                                  {']', Key::much_later},    {'h', Key::hold},
                                  {' ', Key::hold},          {'l', Key::live}};
    const auto found = keys.find(code);
    return found == keys.end() ? std::nullopt : std::optional{found->second};
}

// What runs over the right edge is overwritten by the next line, so draw from the top down.
void draw_line(int line, std::string_view text, attr_t look) {
    wmove(stdscr, line, 0);
    wbkgdset(stdscr, ' ' | look);
    wclrtoeol(stdscr);
    waddnstr(stdscr, text.data(), static_cast<int>(text.size()));
}

attr_t look_of(Style style) {
    if (style == Style::alarm) return static_cast<attr_t>(COLOR_PAIR(alarm_colours)) | A_BOLD;
    return style == Style::heading ? A_BOLD : A_NORMAL;
}

void draw(const Screen& screen) {
    const auto room = static_cast<std::size_t>(std::max(LINES - 2, 1));
    const std::size_t first = std::max(screen.cursor.value_or(0) + 1, room) - room;
    draw_line(0, screen.title, A_REVERSE);
    for (std::size_t line = 0; line < room; ++line) {
        const std::size_t at = first + line;
        const Row row = at < screen.rows.size() ? screen.rows[at] : Row{};
        draw_line(static_cast<int>(line) + 1, row.text,
                  look_of(row.style) | (at == screen.cursor ? A_REVERSE : A_NORMAL));
    }
    draw_line(LINES - 1, screen.footer.empty() ? key_help : screen.footer,
              screen.footer.empty() ? A_REVERSE : look_of(Style::alarm));
    wrefresh(stdscr);
}

std::string ask_for_time() {
    draw_line(LINES - 1, "Go to (02:00, 3h ago, 2026-03-01T02:00): ", A_NORMAL);
    std::array<char, 64> text{};
    echo();
    wtimeout(stdscr, -1);
    wgetnstr(stdscr, text.data(), text.size() - 1);
    wtimeout(stdscr, refresh_milliseconds);
    noecho();
    return text.data();
}

void set_up_terminal() {
    raw();  // so that Ctrl-C is a key, and the freeze frame is released
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    set_escdelay(50);
    wtimeout(stdscr, refresh_milliseconds);
    if (!has_colors()) return;
    start_color();
    use_default_colors();
    init_pair(alarm_colours, COLOR_RED, -1);
}

}  // namespace

Result<> run_on_terminal(Browser& browser) {
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread uses the locale.
    std::ignore = std::setlocale(LC_CTYPE, "");
    const bool has_unicode = std::string_view{nl_langinfo(CODESET)} == "UTF-8";
    // NOLINTEND(concurrency-mt-unsafe)
    const auto end = [](SCREEN* terminal) {
        endwin();
        delscreen(terminal);
    };
    const bool is_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    const std::unique_ptr<SCREEN, decltype(end)> terminal{
        is_terminal ? newterm(nullptr, stdout, stdin) : nullptr, end};
    if (!terminal)
        return fail(ErrorCode::unsupported,
                    "top needs a terminal; in a script, use `weftctl group` or `weftctl focus`");
    set_up_terminal();

    while (isatty(STDIN_FILENO) != 0) {
        draw(browser.look({static_cast<std::size_t>(COLS), static_cast<std::size_t>(LINES), has_unicode}));
        const int code = wgetch(stdscr);
        if (code == 'q' || code == interrupt_key) break;
        if (const std::optional<Key> key = key_for(code)) browser.press(*key);
        if (const std::string time = code == 't' ? ask_for_time() : ""; !time.empty()) browser.go_to(time);
    }
    return {};
}

}  // namespace weft::ctl::top
