"""Random terminal output, in the vocabulary that animations use, short of docs/screen.md's exceptions."""

CSI = "\x1b["

NARROW = [
    "a",
    "hello",
    "  ",
    "0123456789" * 3,
    "é",
    "█▀▄░",
    "╔═╗",
    "⣿⠁",
    "ｱｲｳ",
    f"x{CSI}7b",
    "🥲",
    "☰",
    "🇳🇴",
]
MARKED = ["❤️", "e\u0301"]
WIDE = ["漢字", "🚀", "🔥🌈", "🪐", "👍🏽", "👩‍🚀", "漢\u0301"]
STYLES = [
    "", "0", "1", "2", "3", "5", "8", "22", "31", "39", "42", "49", "95", "104",
    "1;33;44", "38;5;208", "48;5;17", "38;2;250;128;7", "48;2;0;40;90", "38:2::1:2:3", "48:5:99",
]  # fmt: skip
STYLES_SEEN_ON_BLANKS = ["4", "4:3", "7", "9", "24", "27"]
CONTROLS = ["\r", "\n", "\r\n", "\r\n" * 9, "\b", "\t", "\a", "\x1bD", "\x1bE", "\x1bM"]
ERASES = [CSI + end for end in ("K", "0K", "J\r", "1J\r", "2J\r", "3J", "1K\r", "2K\r")]
SAVES = [f"{CSI}D\x1b7", "\x1b8", f"{CSI}D{CSI}s", f"{CSI}u"]
SWITCHES = [f"{CSI}D{CSI}?1049h", f"{CSI}?1049l"]
MODES = [f"{CSI}{mode}{switch}" for mode in ("?25", "?2026") for switch in "hl"]
OTHERS = [
    f"\x1bc{CSI}?25h", "\x1b(0lqk\x1b(B", "\x1b]0;a title\a", "\x1b]2;another\x1b\\", f"{CSI}6n", f"{CSI}r",
    f"\r{CSI}?7l{'unwrapped' * 2}\r{CSI}?7h", f"{CSI}49m{CSI}2T",
]  # fmt: skip
MISTAKES = [
    f"{CSI}{body}"
    for body in ("NaN;NaNH", "2.5;3.5H", "-1;4H", "0;0H", "999;999H", "undefinedm", "48;2;300;0;256m")
]


def random_output(random, cols, rows, pieces):
    def move():
        return f"{CSI}{random.randint(1, rows)};{random.choice([random.randint(1, cols), cols - 1, cols])}H"

    def counted():
        return f"{CSI}{random.choice(['', 1, 2, 5, 40])}{random.choice(commands)}"

    def region():
        top = random.randint(1, rows - 1)
        return f"{CSI}{top};{random.randint(top + 1, rows)}r"

    def one_of(choices):
        return lambda: random.choice(choices)

    if random.random() < 0.5:
        texts, styles, commands = NARROW + MARKED + WIDE * 2, STYLES, "ABCDEFGdS"
    else:
        texts, styles = [*NARROW, *MARKED, f"{CSI}4hin{CSI}4l"], STYLES + STYLES_SEEN_ON_BLANKS
        commands = "ABCDEFGdSXP@LM"
    weights = {
        one_of(texts): 30,
        one_of([f"{CSI}{style}m" for style in styles]): 15,
        move: 12,
        one_of(CONTROLS): 10,
        counted: 8,
        one_of(ERASES): 7,
        one_of(MODES): 3,
        one_of(SAVES): 4,
        one_of(OTHERS): 4,
        one_of(MISTAKES): 2,
        random.choice([region, one_of(SWITCHES)]): 6,
    }
    return [make() for make in random.choices(list(weights), list(weights.values()), k=pieces)]
