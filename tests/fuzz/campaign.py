"""Fuzzes each reader from seeds made of the project's own files. Status 1 means a finding."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

BUILD = Path("build/sanitize")
LONGEST = 12_000
QUICK = "malloc_context_size=4:quarantine_size_mb=16"


def printed(command):
    return subprocess.check_output([BUILD / "rloracle", *command.split()], text=True)


def texts(*patterns):
    return [path.read_text() for pattern in patterns for path in sorted(Path().glob(pattern))]


def numbers():
    page = Path("docs/files.md").read_text() + Path("docs/irrational-inputs.md").read_text()
    return re.findall(r"`([^`\n]*\d[^`\n]*)`", page)


def models():
    header = "state,action,next_state,probability,reward,terminated\n"
    rows = "a,x,b,1/3,sqrt(2),0\na,x,a,2/3,-1e3,0\nb,é,3.0,0.3333333333,25%,yes\n"
    rows += 'b,é,"c, d",0.6666666666,"1,000.5",1\n'
    forms = [(header + rows).replace(",", mark) for mark in ",;\t"]
    return [*forms, "Title\r\n\r\n# " + header + rows, *texts("cases/*/*.json")]


def tables():
    """About the model in targets.cpp."""
    forms = [
        "state,action,probability\n0,a,0.25\n0,b,3/4\n1,a,1\n",
        "state,action,logit\n0,a,-1.5\n0,b,log(2)\n1,a,0\n",
        "state,probability\n0,0.33333334\n1,0.6666667\n",
        ",state,action,value\n0,0,a,1.5e0\n1,1.0,a,nan\n",
        "state,f1,f2\n0,1,1/2\n1,0,-3\n",
        "state,action,reward,next_state,terminated,truncated,next_action,updated_table\n"
        "0,a,0.0,1,False,False,a,0\n1,a,2,2,True,0,,1\n",
        '# 0:a,0:b,"1:a"\r\n1.5,-inf,\r\n1e-3,2,3\r\n',
    ]
    objects = ['{"0": {"a": 0.5, "b": "1/2"}, "1": "a"}', '{"0": "1/3", "1": "2/3"}']
    return [form.replace(",", mark) for form in forms for mark in ",; "] + objects


def games():
    return [
        "position,move,probability\n.........,4,1\n",
        "position,value\n....x....,0.25\n",
        "position,move,visits\n.........,4,10\n.........,0,2\n",
    ]


def goldens():
    questions = [
        "loop --policy uniform --digits 9 --show v,q,variance,occupancy,natural_gradient",
        "loop --policy uniform --horizon 3 --digits 9",
        "student-mdp --policy optimal --digits 9",
        "student-mrp --gamma 1 --digits 9 --show episode_length,stationary",
        "recycling-robot --average --policy optimal --digits 9",
    ]
    written = [printed(f"golden {question} --out -") for question in questions]
    files = written + texts("golden/data/v1/*/*.json")
    return [json.dumps(json.loads(text), separators=(",", ":")) for text in files]


def claims():
    files = [text.splitlines() for text in texts("golden/claims/published/*.csv")]
    return [f"{lines[0]}\n{line}\n" for lines in files for line in lines[1::2]]


def results():
    for rule in ("td_target", "huber_loss", "gaussian_entropy"):
        found = json.loads(printed(f"vectors {rule} --size 1"))["sets"][0]
        answers = {vector["id"]: vector["expected"] for vector in found["vectors"]}
        yield json.dumps(
            {"settings": found["settings"], "precision": "float64", "results": answers}
        )


SEEDS = {
    "number": numbers,
    "model": models,
    "table": tables,
    "game": games,
    "golden": goldens,
    "claims": claims,
    "results": results,
}


def fuzz(target, seconds):
    """Whether nothing was found. The corpus grows from one run to the next."""
    folder = BUILD / "fuzz" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(SEEDS[target]()):
        if len(text) <= LONGEST:
            (corpus / f"seed-{number}").write_text(text)
    options = [f"-max_total_time={seconds}", f"-max_len={LONGEST}", f"-artifact_prefix={folder}/"]
    with open(folder / "log", "w") as log:
        status = subprocess.call(
            [BUILD / "tests/fuzz/fuzzer", corpus, "-timeout=60", "-print_final_stats=1", *options],
            env={**os.environ, "RLORACLE_FUZZ_TARGET": target, "ASAN_OPTIONS": QUICK},
            stderr=log,
        )
    runs = re.findall(rb"executed_units: (\d+)", (folder / "log").read_bytes())
    outcome = f"a finding; see {folder}/log" if status else "no finding"
    print(f"{target}: {sum(map(int, runs))} inputs, {outcome}", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser("tools/fuzz", description=__doc__)
    parser.add_argument("--target", action="append", choices=SEEDS, help="default: all")
    parser.add_argument("--seconds", type=int, default=100, help="for each target (default: 100)")
    arguments = parser.parse_args()
    clean = [fuzz(target, arguments.seconds) for target in arguments.target or SEEDS]
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main()
