# Arguments: tree|rules|boost, then CSV files whose last two columns are the class and the fold.
# Prints a line a file: accuracy, size and CPU seconds of fitting, as means over the folds.
arguments <- commandArgs(trailingOnly = TRUE)
form <- arguments[1]
fit <- function(x, y) C50::C5.0(x, y, rules = form == "rules", trials = if (form == "boost") 10 else 1)

# model$size counts empty leaves, and is missing when boosting is abandoned.
size <- function(model) {
  lines <- strsplit(if (form == "rules") model$rules else model$tree, "\n")[[1]]
  if (form == "rules") return(sum(startsWith(lines, "conds=")))
  counts <- sub('.*freq="([^"]*)".*', "\\1", grep('^type="0".*freq=', lines, value = TRUE))
  sum(sapply(strsplit(counts, ","), function(count) sum(as.numeric(count))) >= 0.05)
}

invisible(fit(iris[1:4], iris$Species)) # loads the package before any timing
for (path in arguments[-1]) {
  job <- read.csv(path, na.strings = "", stringsAsFactors = TRUE)
  x <- job[seq_len(ncol(job) - 2)]
  y <- factor(job[[ncol(job) - 1]])
  folds <- job[[ncol(job)]]
  results <- sapply(0:max(folds), function(fold) {
    held <- folds == fold
    train <- x[!held, ]
    spent <- system.time(model <- fit(train, y[!held]), gcFirst = FALSE)
    c(mean(predict(model, x[held, ]) == y[held]), size(model), spent[1] + spent[2])
  })
  cat(rowMeans(results), "\n")
}
