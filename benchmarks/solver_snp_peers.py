"""Time a peer that is made for large SNP matrices. Runs in the peers' environment.

    python benchmarks/solver_snp_peers.py PEER FOLDER

Converting the genotypes to the peer's format is not timed.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ALLELE = 126

# bigstatsr fits a path for each of K folds. The least that it can do is two folds, which are our
# half-sample and its complement, and two alphas: the one that first selects a SNP, and ours.
BIGSTATSR = """
arguments <- commandArgs(TRUE); suppressMessages(library(bigstatsr))
given <- read.table(arguments[2]); n <- nrow(given)
x <- FBM.code256(n, file.size(arguments[1]) / n, code = (0:255) / 126,
                 backingfile = sub_bk(arguments[1]), create_bk = FALSE, is_read_only = TRUE)
time <- system.time(fit <- big_spLinReg(x, given[[1]], K = 2, ind.sets = given[[2]], nlambda = 2,
                                        lambda.min.ratio = as.numeric(arguments[3]), warn = FALSE))
cat((time[["user.self"]] + time[["sys.self"]]) / 2, tail(fit[[1]][[2]]$nb_active, 1))
"""


def adelie(folder, problem, y, rows, scale):
    import adelie

    codes = np.memmap(problem["codes"], np.uint8, "r").reshape(-1, len(y))
    calls = np.empty((len(codes), len(rows)), np.int8)
    for first in range(0, len(codes), 256):
        calls[first : first + 256] = codes[first : first + 256].take(rows, axis=1) // ALLELE
    stored = adelie.io.snp_unphased(str(folder / "half.snpdat"))
    stored.write(calls.T)
    del calls
    stored.read()
    matrix, glm = adelie.matrix.snp_unphased(stored), adelie.glm.gaussian(y[rows])
    options = {"lmda_path": [problem["alpha"]], "early_exit": False, "progress_bar": False}
    started = time.process_time()
    state = adelie.grpnet(matrix, glm, penalty=1 / scale, **options)  # as if standardised
    seconds, snps = time.process_time() - started, np.flatnonzero(state.betas[-1].toarray())
    return {"seconds": seconds, "count": len(snps), "snps": snps.tolist()}


def bigstatsr(folder, problem, y, rows, scale):
    np.savetxt(folder / "y.txt", np.c_[y, 2 - np.isin(np.arange(len(y)), rows)])
    (folder / "fit.R").write_text(BIGSTATSR)
    ratio = str(problem["alpha"] / problem["entry"])
    command = [problem["rscript"], folder / "fit.R", problem["codes"], folder / "y.txt", ratio]
    seconds, count = map(float, subprocess.check_output(command).split())
    return {"seconds": seconds, "count": count}


def main(peer, folder):
    problem = json.loads((folder / "problem.json").read_text())
    fit = {"adelie": adelie, "bigstatsr": bigstatsr}[peer]
    answer = fit(folder, problem, **np.load(folder / "problem.npz"))
    (folder / "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
