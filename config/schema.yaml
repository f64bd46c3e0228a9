$schema: https://json-schema.org/draft/2020-12/schema
description: One cohort. Relative paths are relative to the config file.
type: object
additionalProperties: false
required: [results, genotypes]
properties:
  results:
    description: The folder for this cohort's results, logs and intermediate files.
    type: string
    format: path
    minLength: 1
    examples: [results]
  genotypes:
    description: >-
      PLINK bed, pgen, ped or raw, VCF, BCF, BGEN, R/qtl's csv, an R/qtl2 control file, GeneNetwork,
      HapMap, BIMBAM or a table. One file, or a list such as one per chromosome.
    type: [string, array]
    format: path
    minLength: 1
    items: {type: string, minLength: 1}
    minItems: 1
    uniqueItems: true
    examples: [cohort.bed]
  phenotypes:
    description: >-
      A table of traits: quantities, case and control, or classes. It brings the network analysis.
      Give this, `gwas`, `rois` or several of them.
    type: [string, "null"]
    format: path
    default: null
    examples: [traits.tsv]
  phenotype_columns:
    description: The columns of `phenotypes` to analyse. All of them if not given.
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    uniqueItems: true
    default: null
    examples: [[total_fat]]
  gwas:
    description: >-
      Phenotypes that are known by a GWAS's summary statistics, beside or in place of `phenotypes`.
      Each has a `name` and a `file`, and may have `samples`, if the file gives no sample size, and
      `columns`, if its header is not recognised.
    takes: a list of GWAS
    type: [array, "null"]
    minItems: 1
    items:
      takes: "a GWAS, such as {name: height, file: height.tsv.gz}"
      hint: A GWAS has `name`, `file`, `samples` and `columns`.
      type: object
      required: [name, file]
      additionalProperties: false
      properties:
        name: &name
          takes: up to 40 letters, digits, `_` and `-`, starting with a letter
          type: string
          pattern: '^[A-Za-z][A-Za-z0-9_-]{0,39}(?!\n)$'
        file: {type: string, format: path, minLength: 1}
        samples: {type: integer, minimum: 1}
        columns:
          type: object
          additionalProperties: {type: [string, "null"], takes: a column's name or null}
          propertyNames:
            enum: [snp, chrom, pos, effect_allele, other_allele, beta, odds_ratio, se, z, p,
                   minus_log10_p, frequency, samples, cases, controls]
    default: null
    examples: [[{name: height, file: height.tsv.gz, samples: 450000}]]
  ld_reference:
    description: >-
      Genotypes of people like those of the `gwas`, as one file or a list. They give the LD, which
      otherwise comes from the cohort.
    type: [string, array, "null"]
    format: path
    items: {type: string, minLength: 1}
    uniqueItems: true
    default: null
    examples: [panel.pgen]
  expression:
    description: >-
      The middle layer: gene expression, or proteins, methylation or brain regions. Without it the
      network has SNP → phenotype edges alone.
    type: [string, "null"]
    format: path
    default: null
    examples: [expression.tsv.gz]
  layers:
    description: >-
      Several middle layers in place of `expression`, upstream first. Each has a `name` and a
      `file`, and may have `positions` (a file such as `genes` takes), `within: true` (also fit
      edges inside the layer) and its own `scale`. A list in the list holds layers that stand side
      by side, such as tissues, with no edges between them.
    takes: a list of layers
    type: [array, "null"]
    minItems: 1
    items:
      takes: "a layer, such as {name: rna, file: rna.tsv}, or a list of layers"
      hint: &layer_keys A layer has `name`, `file`, `positions`, `within` and `scale`.
      type: [object, array]
      required: [name, file]
      additionalProperties: false
      properties: &layer
        name: *name
        file: {type: string, format: path, minLength: 1}
        positions: {type: [string, "null"], format: path}
        within: {type: boolean}
        scale: {enum: [auto, counts, as_is]}
      minItems: 1
      items:
        takes: "a layer, such as {name: rna, file: rna.tsv}"
        hint: *layer_keys
        type: object
        required: [name, file]
        additionalProperties: false
        properties: *layer
    default: null
    examples: [[{name: methylation, file: cpg.tsv.gz, positions: cpg.bed}, {name: rna, file: rna.tsv.gz}]]
  expression_scale:
    description: >-
      `counts` are normalised for depth and logged, `as_is` leaves the values alone, and `auto`
      recognises counts. It applies to every middle layer without its own `scale`.
    enum: [auto, counts, as_is]
    default: auto
  rois:
    description: >-
      Brain regions' measures, as a table or FreeSurfer's, one file or a list. They bring the
      three-stage analysis.
    type: [string, array, "null"]
    format: path
    items: {type: string, minLength: 1}
    uniqueItems: true
    default: null
    examples: [aseg.tsv]
  roi_columns:
    description: >-
      The columns of `rois` that are brain regions, where * stands for any text. All of them if not
      given. Head size need not be listed.
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    uniqueItems: true
    default: null
    examples: [[Hippocampus, lh_*]]
  covariates:
    description: A table of what to adjust for, such as age, sex and batch.
    type: [string, "null"]
    format: path
    default: null
    examples: [covariates.tsv]
  covariate_columns:
    description: The columns of `covariates` to adjust for. All of them if not given.
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    uniqueItems: true
    default: null
    examples: [[age, sex]]
  column_kinds:
    description: >-
      How to read a column whose values do not say, such as classes that are coded as numbers.
      `ignore` leaves a column out.
    type: object
    additionalProperties: {enum: [quantity, classes, case_control, head_size, ignore]}
    propertyNames: {type: string}
    default: {}
    examples: [{batch: classes}]
  markers:
    description: Positions for a genotype table, in the columns snp, chrom, and pos, Mb or cM.
    type: [string, "null"]
    format: path
    default: null
    examples: [markers.tsv]
  genes:
    description: Gene positions, as GTF, GFF3, BED or a table of gene, chrom, start and end.
    type: [string, "null"]
    format: path
    default: null
    examples: [annotation.gtf.gz]
  snp_groups:
    description: A table of snp and group, in place of the groups that `genes` gives.
    type: [string, "null"]
    format: path
    default: null
    examples: [groups.tsv]
  gene_groups:
    description: Pathways for the group lasso, as a GMT file or a table of gene and group.
    type: [string, "null"]
    format: path
    default: null
    examples: [pathways.gmt]
  gene_window:
    description: A SNP within this many bases of a gene joins the nearest gene's group.
    type: integer
    minimum: 0
    default: 0
  sample_map:
    description: >-
      A table that joins the different IDs that one sample has in different files. A row with a
      `file` applies to that file or layer alone.
    type: [string, "null"]
    format: path
    default: null
    examples: [samples.tsv]
  keep_samples:
    description: >-
      Analyse only some samples, or one visit of each. Give columns of any table with the values to
      keep, or with `{not: VALUES}`. The column `sample` stands for the IDs.
    takes: columns with their values, a list of IDs, or the path of a file of IDs
    type: [object, array, string, "null"]
    minLength: 1
    minItems: 1
    items: {type: string}
    propertyNames: {type: string}
    additionalProperties:
      takes: "a value, a list of values or {not: VALUES}. Put yes, no and dates in quotes"
      hint: Give a value, a list of values, or `not` with either.
      type: [string, number, array, object]
      minItems: 1
      items: &value
        takes: text or a number. Put yes, no and dates in quotes
        type: [string, number]
      required: [not]
      additionalProperties: false
      properties:
        not: {takes: a value or a list of values, type: [string, number, array], items: *value}
    default: null
    examples: [{sex: F}]
  missing_values:
    description: >-
      Further values that mean "missing" in tables, beside the usual ones such as NA. An entry such
      as `{bmi: [0, 999]}` applies to one column.
    type: array
    items:
      takes: a value, or a column with a list of values
      type: [string, number, object]
      propertyNames: {type: string}
      additionalProperties: {type: array, items: *value}
    default: []
    examples: [[-1, -4]]
  seed:
    description: Every random choice derives from this number.
    type: integer
    minimum: 0
    default: 1
  filters:
    description: Which SNPs are kept.
    type: object
    additionalProperties: false
    default: {}
    properties:
      min_maf:
        description: The lowest minor allele frequency.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.01
      max_missing:
        description: The largest share of missing calls per SNP. No sample is dropped for them.
        type: number
        minimum: 0
        maximum: 1
        default: 0.1
  network:
    description: The SNP → gene → phenotype network.
    type: object
    additionalProperties: false
    default: {}
    properties:
      preset:
        description: >-
          `default` allows for ancestry and relatives, keeps loci and edges by q-value, and names
          causes. `paper` is NETAM as published.
        enum: [default, paper]
        default: default
      scope:
        description: >-
          `paths` fits SNPs for the genes that reach a phenotype. `all` also fits them for every
          other gene, which gives the whole eQTL network and the same paths.
        enum: [paths, all]
        default: paths
      penalty:
        description: The penalty. `group_lasso` selects SNPs by gene, and genes by pathway.
        enum: [lasso, group_lasso]
        default: lasso
      alpha:
        description: >-
          The penalty's strength, as scikit-learn's alpha on standardised data. `cv` chooses it by
          cross-validation.
        anyOf: [{enum: [cv]}, {type: number, exclusiveMinimum: 0}]
        default: cv
      subsamples:
        description: >-
          The number of half-samples that each output and each null copy is fitted on. `auto` takes
          128 to 4,096 for an output, by link and cohort size, and fewer for null copies. Under the
          paper preset it takes 100.
        anyOf: [{enum: [auto]}, {type: integer, minimum: 2}]
        default: auto
      permutations:
        description: >-
          The number of null copies behind each pool's q-values in the default preset. `auto` takes
          512, or 100 if `subsamples` is a number.
        anyOf: [{enum: [auto]}, {type: integer, minimum: 1}]
        default: auto
      fdr:
        description: The default preset keeps edges and paths, and calls causes, up to this q-value.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.1
      threshold:
        description: The paper preset keeps the edges with at least this selection frequency.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.6
      locus_r2:
        description: SNPs with at least this r² to a lead SNP are scored with it, as one locus.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.5
      cis_window:
        description: >-
          Fit each gene on the SNPs within this many bases of it, which needs positions for both.
          The whole genome if not given.
        type: [integer, "null"]
        minimum: 0
        default: null
        examples: [1000000]
      top_paths:
        description: The most paths to report. `null` reports all.
        type: [integer, "null"]
        minimum: 1
        default: 1000
      min_score:
        description: The lowest score of a reported path.
        type: number
        minimum: 0
        maximum: 1
        default: 0
  roi:
    description: The loci of brain regions, and their prediction in three stages.
    type: object
    additionalProperties: false
    default: {}
    properties:
      fdr:
        description: The false discovery rate of loci, over all ROIs together.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.1
      folds:
        description: The number of folds that accuracy is measured on.
        type: integer
        minimum: 2
        default: 5
      inner_folds:
        description: The number of folds within each training set, for all tuning.
        type: integer
        minimum: 2
        default: 3
      n_snps:
        description: The numbers of top SNPs to predict from.
        type: array
        items: {type: integer, minimum: 1}
        minItems: 1
        uniqueItems: true
        default: [10, 20, 50, 100, 200]
      kernels:
        description: The support vector regression's kernels to choose among.
        type: array
        items: {enum: [linear, poly, sigmoid, rbf]}
        minItems: 1
        uniqueItems: true
        default: [linear, poly, sigmoid, rbf]
      linkage:
        description: >-
          The linkage for clustering SNPs. `auto` compares them by cophenetic correlation.
          `centroid` and `ward` need Euclidean distance.
        enum: [auto, single, complete, average, centroid, ward]
        default: auto
      distance:
        description: The distance between SNPs. A number is Minkowski's p. `auto` compares several.
        anyOf:
          - {enum: [auto, euclidean, cityblock, hamming, correlation]}
          - {type: number, exclusiveMinimum: 0}
        default: auto
      cut:
        description: The number of clusters as a share of the SNPs. `auto` takes the best silhouette.
        anyOf: [{enum: [auto]}, {type: number, exclusiveMinimum: 0, maximum: 1}]
        default: auto
      redundant_r2:
        description: A SNP with this r² to a kept SNP of its cluster is dropped.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.9
      groupings:
        description: The ways of grouping SNPs to compare.
        type: array
        items: {enum: [cluster, gene, ld]}
        minItems: 1
        uniqueItems: true
        default: [cluster, gene, ld]
  fanout:
    description: How the network's fits are split into jobs. The results do not depend on it.
    type: object
    additionalProperties: false
    default: {}
    properties:
      gene_shards:
        description: >-
          The number of shards that the genes are dealt among. `auto` gives jobs of a few minutes.
          `each` gives every gene its own, and implies `scope: all`.
        anyOf: [{enum: [auto, each]}, {type: integer, minimum: 1}]
        default: auto
      subsample_shards:
        description: >-
          The number of jobs that each shard's subsamples are dealt among. `each` gives every
          subsample its own, or takes 128 jobs under `subsamples: auto`.
        anyOf: [{enum: [auto, each]}, {type: integer, minimum: 1}]
        default: auto
