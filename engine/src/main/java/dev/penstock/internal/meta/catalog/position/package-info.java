/** The records of how far Kafka tables have read. */
@NullMarked
package dev.penstock.internal.meta.catalog.position;

import org.jspecify.annotations.NullMarked;
