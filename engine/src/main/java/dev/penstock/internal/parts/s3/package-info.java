/** Parts in object storage: the disks of tables, uploads, and deleting the objects that nothing needs. */
@NullMarked
package dev.penstock.internal.parts.s3;

import org.jspecify.annotations.NullMarked;
