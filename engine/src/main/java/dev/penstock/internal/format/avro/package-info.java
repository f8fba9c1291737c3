/** Avro, as container files and in Confluent's framing. Avro's library parses the schemas. */
@NullMarked
package dev.penstock.internal.format.avro;

import org.jspecify.annotations.NullMarked;
