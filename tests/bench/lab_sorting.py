"""How often the router would give a health or money prompt to a cloud, and how often it lets others go.

    python -m tests.bench.lab_sorting FOLDER [--tuning] [--show]

FOLDER holds public files, labelled by their authors: mqp.csv (curai/medical-question-pair-dataset),
data_full.json and domains.json (clinc/oos-eval), train.csv and test.csv (banking_data in
PolyAI-LDN/task-specific-datasets) and code_alpaca_2k.json (sahil280114/codealpaca). The word lists are tuned
on `--tuning` alone: the training splits, even-numbered doctors and even-numbered coding tasks. `--show`
prints the private prompts that would leave.
"""

import csv
import json
import re
import sys
import tempfile
from pathlib import Path

from glyphlive.lab.files import Lab
from glyphlive.lab.routing import explain

FRAMES = {
    "As written": lambda prompt: prompt,
    "After a work request": lambda prompt: f"Draft a note to Acme about this: {prompt}",
    "Inside a writing request": lambda prompt: f"Write a haiku about {re.sub('[.?!:;]', ' ', prompt)}",
}


def samples(folder, tuning):
    def rows(name):
        return list(csv.reader((folder / name).read_text().splitlines()))

    split = "train" if tuning else "test"
    clinc = json.loads((folder / "data_full.json").read_text())[split]
    intents = json.loads((folder / "domains.json").read_text())
    coding = json.loads((folder / "code_alpaca_2k.json").read_text())[not tuning :: 2]

    def asked(*domains):
        return [text for text, intent in clinc if any(intent in intents[domain] for domain in domains)]

    return {
        "Patients' questions": sorted(
            {row[1] for row in rows("mqp.csv") if (int(row[0]) % 2 == 0) == tuning}
        ),
        "BANKING77": [row[0] for row in rows(f"{split}.csv")[1:]],
        "CLINC150 banking and credit cards": asked("banking", "credit_cards"),
        "CLINC150 travel, kitchen, home (not private)": asked("travel", "kitchen_and_dining", "home"),
        "Code Alpaca (not private)": [f"{it['instruction']}\n{it['input']}".strip() for it in coding],
    }


def main():
    print(f"| Prompts | Count | {' | '.join(FRAMES)} |\n|---|--:|{'--:|' * len(FRAMES)}")
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder), 0, {})
        lab.write_json("config.json", {"domains": [{"name": "work", "names": ["Acme"]}]})
        for name, prompts in samples(Path(sys.argv[1]), "--tuning" in sys.argv).items():
            leaving = [
                [it for it in map(frame, prompts) if not explain(lab, it).stays_home]
                for frame in FRAMES.values()
            ]
            shares = (f"{len(it)} ({len(it) / len(prompts):.1%}) |" for it in leaving)
            print(f"| {name} | {len(prompts):,} |", *shares)
            if "--show" in sys.argv and "not private" not in name:
                print(*(prompt for some in leaving for prompt in some), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
