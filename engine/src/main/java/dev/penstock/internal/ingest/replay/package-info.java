/** Reading a topic again, for a POPULATE, a REBUILD or a repair. */
@NullMarked
package dev.penstock.internal.ingest.replay;

import org.jspecify.annotations.NullMarked;
