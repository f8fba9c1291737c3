/** Protocol Buffers, with schemas from files or from a registry. Wire parses the text of a schema. */
@NullMarked
package dev.penstock.internal.format.protobuf;

import org.jspecify.annotations.NullMarked;
