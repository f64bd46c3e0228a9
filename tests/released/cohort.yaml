# One cohort. Relative paths are relative to the config file.

# The folder for this cohort's results, logs and intermediate files.
results: "results/cohort"

# PLINK bed or pgen, VCF, BCF, BGEN, PLINK .raw or a table. One file, or a list such as one per
# chromosome.
genotypes: cohort.bed

# A table of traits: quantities, case and control, or classes. It brings the network analysis. Give
# this, `rois` or both.
phenotypes: traits.tsv

# The columns of `phenotypes` to analyse. All of them if not given.
# phenotype_columns: [total_fat]

# The middle layer: gene expression, or proteins, methylation or brain regions. Without it the
# network has SNP → phenotype edges alone.
# expression: expression.tsv.gz

# `counts` are normalised for depth and logged, `as_is` leaves the values alone, and `auto`
# recognises counts.
expression_scale: auto

# Brain regions' measures, as a table or FreeSurfer's, one file or a list. They bring the three-
# stage analysis.
# rois: aseg.tsv

# A table of what to adjust for, such as age, sex and batch.
# covariates: covariates.tsv

# The columns of `covariates` to adjust for. All of them if not given.
# covariate_columns: [age, sex]

# How to read a phenotype or covariate whose values do not say, such as classes that are coded as
# numbers.
# column_kinds: {batch: classes}

# Positions for a genotype table, in the columns snp, chrom and pos.
# markers: markers.tsv

# Gene positions, as GTF, GFF3, BED or a table of gene, chrom, start and end.
# genes: annotation.gtf.gz

# A table of snp and group, in place of the groups that `genes` gives.
# snp_groups: groups.tsv

# Pathways for the group lasso, as a GMT file or a table of gene and group.
# gene_groups: pathways.gmt

# A SNP within this many bases of a gene joins the nearest gene's group.
gene_window: 0

# A table that joins the different IDs that one sample has in different files.
# sample_map: samples.tsv

# Further values that mean "missing" in tables, beside the usual ones such as NA.
# missing_values: [-1, -4]

# Every random choice derives from this number.
seed: 1

# Which SNPs are kept.
filters:
  # The lowest minor allele frequency.
  min_maf: 0.01
  # The largest share of missing calls per SNP. No sample is dropped for them.
  max_missing: 0.1

# The SNP → gene → phenotype network.
network:
  # `default` adjusts for ancestry, scores loci and keeps edges by q-value. `paper` is NETAM as
  # published.
  preset: default
  # `paths` fits SNPs for the genes that reach a phenotype. `all` also fits them for every other
  # gene, which gives the whole eQTL network and the same paths.
  scope: paths
  # The penalty. `group_lasso` selects SNPs by gene, and genes by pathway.
  penalty: lasso
  # The penalty's strength, as scikit-learn's alpha on standardised data. `cv` chooses it by cross-
  # validation.
  alpha: cv
  # The number of half-samples that each output is fitted on.
  subsamples: 100
  # The number of permuted outputs behind the default preset's q-values.
  permutations: 100
  # The default preset keeps the edges and paths with a q-value up to this.
  fdr: 0.1
  # The paper preset keeps the edges with at least this selection frequency.
  threshold: 0.6
  # SNPs with at least this r² to a lead SNP are scored with it, as one locus.
  locus_r2: 0.5
  # Fit each gene on the SNPs within this many bases of it, which needs positions for both. The
  # whole genome if not given.
  # cis_window: 1000000
  # The most paths to report. `null` reports all.
  top_paths: 1000
  # The lowest score of a reported path.
  min_score: 0

# The three-stage SNP → brain region analysis.
roi:
  # The number of folds that accuracy is measured on.
  folds: 5
  # The number of folds within each training set, for all tuning.
  inner_folds: 3
  # The numbers of top SNPs to predict from.
  n_snps: [10, 20, 50, 100, 200]
  # The support vector regression's kernels to choose among.
  kernels: [linear, poly, sigmoid, rbf]
  # The linkage for clustering SNPs. `auto` compares them by cophenetic correlation.
  linkage: auto
  # The distance between SNPs. A number is Minkowski's p. `auto` compares several.
  distance: auto
  # The number of clusters as a share of the SNPs. `auto` takes the best silhouette.
  cut: auto
  # A SNP with this r² to a kept SNP of its cluster is dropped.
  redundant_r2: 0.9
  # The ways of grouping SNPs to compare.
  groupings: [cluster, gene, ld]

# How the network's fits are split into jobs. The results do not depend on it.
fanout:
  # The number of shards that the genes are dealt among. `auto` gives jobs of a few minutes. `each`
  # gives every gene its own, and implies `scope: all`.
  gene_shards: auto
  # The number of jobs that each shard's subsamples are dealt among. `each` gives every subsample
  # its own.
  subsample_shards: auto
