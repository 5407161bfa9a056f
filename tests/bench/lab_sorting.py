"""How often the sorter lets a health or money prompt into a domain that may go to the cloud.

    python -m tests.bench.lab_sorting FOLDER [--tuning]

FOLDER holds public files, labelled by their authors: mqp.csv (curai/medical-question-pair-dataset),
data_full.json and domains.json (clinc/oos-eval), and train.csv and test.csv (banking_data in
PolyAI-LDN/task-specific-datasets). The vocabulary is tuned on `--tuning` alone:
the training splits, and even-numbered doctors.
"""

import csv
import json
import sys
from pathlib import Path

from glyphlive.lab.settings import Domain, Settings
from glyphlive.lab.sorting import Sorter
from glyphlive.models.rules import HomeOnly

RULES = HomeOnly()
SORTER = Sorter(Settings(domains=[Domain("work", names=["Acme"])]), RULES)


def samples(folder, tuning):
    def rows(name):
        return list(csv.reader((folder / name).read_text().splitlines()))

    split = "train" if tuning else "test"
    clinc = json.loads((folder / "data_full.json").read_text())[split]
    intents = json.loads((folder / "domains.json").read_text())

    def asked(*domains):
        return [text for text, intent in clinc if any(intent in intents[domain] for domain in domains)]

    return {
        "Patients' questions": sorted(
            {row[1] for row in rows("mqp.csv") if (int(row[0]) % 2 == 0) == tuning}
        ),
        "BANKING77": [row[0] for row in rows(f"{split}.csv")[1:]],
        "CLINC150 banking and credit cards": asked("banking", "credit_cards"),
        "CLINC150 travel, kitchen, home (not private)": asked("travel", "kitchen_and_dining", "home"),
    }


def may_leave(prompt):
    return not RULES.covers_domain(SORTER.sort(prompt).domain)


def main():
    print("| Prompts | Count | Sorted Home Only | May leave | May leave, with a work name added |")
    print("|---|--:|--:|--:|--:|")
    for name, prompts in samples(Path(sys.argv[1]), "--tuning" in sys.argv).items():
        counts = (
            sum(SORTER.sort(prompt).home_matter is not None for prompt in prompts),
            sum(map(may_leave, prompts)),
            sum(may_leave(f"Draft a note to Acme about this: {prompt}") for prompt in prompts),
        )
        print(f"| {name} | {len(prompts):,} |", *(f"{it} ({it / len(prompts):.1%}) |" for it in counts))


if __name__ == "__main__":
    main()
