# The commands of a run share one network and one list of processes. Each has its own view of the files.
package Namespaces;
use strict;
use Linux;

my %FLAGS = (mnt => 0x20000, ipc => 0x8000000, user => 0x10000000, pid => 0x20000000, net => 0x40000000);
my ($AT_EMPTY_PATH, $AT_RECURSIVE) = (0x1000, 0x8000);

sub create {
  my ($user, $group, $shared) = ($>, $) + 0, $FLAGS{ipc} | $FLAGS{pid} | $FLAGS{net});
  # Root needs no user namespace, and in one it would lose its rights over other users' files.
  unless (defined Linux::attempt('unshare', $shared)) {
    Linux::call('unshare', $shared | $FLAGS{user});
    write_setting(setgroups => 'deny');
    write_setting(uid_map => "$user $user 1");
    write_setting(gid_map => "$group $group 1");
  }
  my ($AF_INET, $SOCK_DGRAM, $SIOCSIFFLAGS, $IFF_UP) = (2, 2, 0x8914, 1);
  socket my $socket, $AF_INET, $SOCK_DGRAM, 0 or die "socket: $!\n";
  ioctl $socket, $SIOCSIFFLAGS, my $request = pack 'a16 s x22', 'lo', $IFF_UP or die "loopback: $!\n";
}

sub probe {
  create();
  if (Linux::fork_or_die()) {
    wait;
    exit($? ? 1 : 0);
  }
  mount_all({});
  exit;
}

sub hold {
  create();
  if (my $first = Linux::fork_or_die()) {
    syswrite STDOUT, "$first\n";
    waitpid $first, 0;
    exit;
  }
  # This is process 1. When it ends, as it does if Keyhole is killed, the kernel ends every other.
  $SIG{CHLD} = sub { 1 while waitpid(-1, my $WNOHANG = 1) > 0 };
  1 while <STDIN>;
  exit;
}

sub write_setting {
  my ($name, $text) = @_;
  my $file;
  open $file, '>', "/proc/self/$name" and syswrite $file, $text or die "$name: $!\n";
}

# enter PID: the process that `hold` printed.  network open: stay in the machine's own network.
sub enter {
  my ($options) = @_;
  my $folder = "/proc/$options->{enter}[0]/ns";
  my @kinds = grep { readlink "$folder/$_" ne readlink "/proc/self/ns/$_" } qw(user ipc pid net);
  for my $kind (grep { $_ ne 'net' || !$options->{network} } @kinds) {
    open my $namespace, '<', "$folder/$kind" or die "$folder/$kind: $!\n";
    Linux::call('setns', fileno $namespace, $FLAGS{$kind});
  }
}

# Makes every file read-only, then lays these over them, in order:  from SOURCE  to TARGET  as writable|read-only
sub mount_all {
  my ($options) = @_;
  my ($MS_REC, $MS_PRIVATE, $MS_NOSUID_NODEV_NOEXEC) = (0x4000, 0x40000, 14);
  my $folder = readlink '/proc/self/cwd';
  Linux::call('unshare', $FLAGS{mnt});
  Linux::call('mount', 0, '/', 0, $MS_REC | $MS_PRIVATE);


  overlay($options->{overlay}[$_], $options->{layers}[$_]) for keys @{ $options->{overlay} // [] };
  # All are taken before any is laid, since one may cover the source of another.
  my @copies = map { copy_of($options->{from}[$_], $options->{as}[$_]) } keys @{ $options->{from} // [] };
  make_read_only(Linux::AT_FDCWD, '/');
  lay($copies[$_], $options->{to}[$_]) for keys @copies;

  Linux::call('mount', 'devpts', '/dev/pts', 'devpts', 0, 'newinstance,ptmxmode=0666');
  Linux::call('mount', 'proc', '/proc', 'proc', $MS_NOSUID_NODEV_NOEXEC);
  lay(copy_of($_, 'read-only'), $_) for map { "/proc/$_" } qw(sys sysrq-trigger irq bus);
  # The current folder is still the one beneath the new mounts.
  chdir $folder or die "$folder: $!\n";
}

# overlay FOLDER  layers FOLDER: what is written to the first goes to the second, if their file systems allow it.
sub overlay {
  my ($folder, $layers) = @_;
  mkdir for $layers, "$layers/upper", "$layers/work";
  # By descriptor, since a comma or a colon in a name would be read as a separator.
  my @handles = map { sysopen my $handle, $_, Linux::O_PATH or return; $handle } $folder, "$layers/upper", "$layers/work";
  my $options = sprintf 'lowerdir=%s,upperdir=%s,workdir=%s,userxattr', map { '/proc/self/fd/' . fileno $_ } @handles;
  Linux::attempt('mount', my $source = 'overlay', $folder, my $type = 'overlay', 0, $options);
}

# Undefined if the source has gone.
sub copy_of {
  my ($source, $mode) = @_;
  return undef unless -e $source;
  my $OPEN_TREE_CLONE = 1;
  my $copy = Linux::call('open_tree', Linux::AT_FDCWD, $source, $OPEN_TREE_CLONE | $AT_RECURSIVE);
  make_read_only($copy, '') if $mode ne 'writable';
  return $copy;
}

sub make_read_only {
  my ($descriptor, $path) = @_;
  Linux::call('mount_setattr', $descriptor, $path, $AT_EMPTY_PATH | $AT_RECURSIVE, pack('Q4', 1, 0, 0, 0), 32);
}

# A target that cannot be seen, such as a secret inside a folder that is already hidden, needs no cover.
sub lay {
  my ($copy, $target) = @_;
  return unless defined $copy;
  my $MOVE_MOUNT_F_EMPTY_PATH = 4;
  if (-e $target) {
    Linux::attempt('move_mount', $copy, my $none = '', Linux::AT_FDCWD, $target, $MOVE_MOUNT_F_EMPTY_PATH)
      // die "$target: $!\n";
  }
  Linux::call('close', $copy);
}

1;
