/** MessagePack, in which a row is one value for each column, with nothing around them. */
@NullMarked
package dev.penstock.internal.format.msgpack;

import org.jspecify.annotations.NullMarked;
