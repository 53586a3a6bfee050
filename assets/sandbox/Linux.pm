# System calls by name, for x64 and arm64.
package Linux;
use strict;

# Perl's own ELF header names the processor. Seccomp's name for it adds "64 bits, little-endian".
my $machine = do {
  open my $perl, '<', '/proc/self/exe' or die "/proc is not mounted\n";
  read $perl, my $header, 20;
  unpack 'x18 S', $header;
};
our $ARCHITECTURE = 0xc0000000 | $machine;
my $column = { 62 => 0, 183 => 1 }->{$machine} // die "only x64 and arm64 are supported\n";

my %NUMBERS = (
  capget => [125, 90], capset => [126, 91], chmod => [90], chown => [92], clock_gettime => [228, 113],
  close => [3, 57], connect => [42, 203], creat => [85], fchmodat => [268, 53], fchmodat2 => [452, 452],
  fchownat => [260, 54], io_uring_setup => [425, 425], ioctl => [16, 29], landlock_add_rule => [445, 445],
  landlock_create_ruleset => [444, 444], landlock_restrict_self => [446, 446], lchown => [94], link => [86],
  linkat => [265, 37], mkdir => [83], mkdirat => [258, 34], mknod => [133], mknodat => [259, 33], mount => [165, 40],
  mount_setattr => [442, 442], move_mount => [429, 429], open => [2], open_tree => [428, 428], openat => [257, 56],
  openat2 => [437, 437], pidfd_open => [434, 434], ppoll => [271, 73], prctl => [157, 167], recvmsg => [47, 212],
  rename => [82], renameat => [264, 38], renameat2 => [316, 276], rmdir => [84], seccomp => [317, 277],
  sendmsg => [46, 211], sendto => [44, 206], setns => [308, 268], statx => [332, 291], symlink => [88],
  symlinkat => [266, 36], truncate => [76, 45], unlink => [87], unlinkat => [263, 35], unshare => [272, 97],
  utimensat => [280, 88],
);

sub AT_FDCWD () { -100 }
sub O_PATH () { 0x200000 }

# Undefined for an old call that arm64 never had.
sub number { $NUMBERS{ $_[0] }[$column] }

# Undefined on failure, with the reason in $!. A string is passed as a pointer, which the kernel may write through.
sub attempt {
  my $name = shift;
  my $result = syscall number($name), @_, (0) x (6 - @_);
  return $result < 0 ? undef : $result;
}

sub call {
  my ($name, @arguments) = @_;
  return attempt($name, @arguments) // die "$name: $!\n";
}

sub fork_or_die { fork // die "fork: $!\n" }

# Root keeps what it needs to work in a tree that another user owns, and nothing that could undo the sandbox.
sub drop_privileges {
  my %kept = (chown => 0, dac_override => 1, fowner => 3, fsetid => 4, setgid => 6, setuid => 7, net_bind_service => 10);
  my ($header, $held, $mask) = (pack('L l', 0x20080522, 0), "\0" x 24, 0);
  attempt('capget', $header, $held) // die "capget: $!\n";
  $mask |= 1 << $_ for values %kept;
  $mask &= unpack 'x4 L', $held;
  call('capset', $header, pack 'L6', $mask, $mask, 0, 0, 0, 0);
  forbid_new_privileges();
}

sub forbid_new_privileges { call('prctl', my $PR_SET_NO_NEW_PRIVS = 38, 1) }

# In nanoseconds, or 0 if there is no such file.
sub modified_at {
  my ($path, $stats, $AT_SYMLINK_NOFOLLOW, $STATX_MTIME) = ("$_[0]", "\0" x 256, 0x100, 0x40);
  attempt('statx', AT_FDCWD, $path, $AT_SYMLINK_NOFOLLOW, $STATX_MTIME, $stats) // return 0;
  my ($seconds, $nanoseconds) = unpack 'x112 q L', $stats;
  return $seconds * 1_000_000_000 + $nanoseconds;
}

# Waits for less than a second until one of the descriptors can be read. Returns the events of each.
sub poll {
  my ($milliseconds, @descriptors) = @_;
  my $polls = pack '(l s s)*', map { ($_, 1, 0) } @descriptors;
  my $timeout = pack 'q q', 0, $milliseconds * 1_000_000;
  attempt('ppoll', $polls, scalar @descriptors, $timeout);
  return unpack '(l x2 s)*', $polls;
}

# Passes a descriptor over a Unix socket: `sendmsg` with one, or `recvmsg`, which returns it.
sub pass_descriptor {
  my ($direction, $socket, $descriptor) = @_;
  my ($byte, $control) = ('.', pack 'Q l l l x4', 20, 1, 1, $descriptor // -1);
  my $vector = pack 'P Q', $byte, 1;
  my $message = pack 'x16 P Q P Q x8', $vector, 1, $control, length $control;
  return attempt($direction, fileno $socket, $message) ? unpack('x16 l', $control) : undef;
}

1;
