/** Where formats get their schemas: files in the data directory, and schema registries. */
@NullMarked
package dev.penstock.internal.format.schema;

import org.jspecify.annotations.NullMarked;
