/** One consumer's way from polled messages to a commit. It has no thread of its own, and is driven step by step. */
@NullMarked
package dev.penstock.internal.ingest.consume;

import org.jspecify.annotations.NullMarked;
