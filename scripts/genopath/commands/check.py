"""Read every input and say what was found, without fitting."""

import argparse
from pathlib import Path

from genopath import config

_TITLES = {"network": "Network", "roi": "ROI"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="the cohort's config file")


def main(args: argparse.Namespace) -> None:
    from genopath.data.assemble import assemble
    from genopath.data.describe import describe_cohort
    from genopath.data.findings import Findings, stop_on
    from genopath.data.gwas import describe_gwas
    from genopath.data.summary import summarise
    from genopath.workflow.estimate import describe
    from genopath.workflow.inputs import analyses

    settings = config.load(args.config)
    summaries, problems = {}, []
    for analysis in analyses(settings):
        findings = Findings()
        parts = assemble(settings, analysis, None, findings)
        summaries[analysis] = summarise(analysis, parts, findings)
        text = describe_cohort(summaries[analysis])
        for entry in settings["gwas"] if parts.gwas and len(parts.markers) else []:
            with findings.attempt():
                text += describe_gwas([entry], parts.markers)
        problems += findings.problems
        if text:
            print(f"== {_TITLES[analysis]} analysis ==\n\n{text}\n", flush=True)
    stop_on(problems)
    suspects = {row["sample"] for summary in summaries.values() for row in summary["suspects"]}
    verdict = f"It can run, but look into the suspect samples above: {len(suspects):,}."
    print(f"{describe(settings)}\n\n{verdict if suspects else 'No problem was found.'}")
