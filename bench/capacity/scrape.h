/* Reading a program's /metrics. */
#pragma once

#include "support/address.h"
#include "support/buffer.h"

/* Replaces the contents of `page`. */
bool scrape(Address admin, Buffer *page, Failure *failure);

/* NaN if the page lacks it. */
double metric(const char *page, const char *name);

/* The upper bound of the bucket that holds a quantile of what a histogram gained between two pages.
 * NaN if it gained nothing. */
double metric_quantile(const char *first_page, const char *last_page, const char *histogram,
                       double quantile);
