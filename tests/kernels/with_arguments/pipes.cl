// options: -cl-std=CL2.0
typedef struct { int key; float value; } Packet;
kernel void work(read_only pipe Packet in, write_only pipe int out, global uint* left) {
  Packet packet;
  if (read_pipe(in, &packet) != 0) return;
  reserve_id_t slot = reserve_write_pipe(out, 1);
  if (is_valid_reserve_id(slot)) {
    write_pipe(out, slot, 0, &packet.key);
    commit_write_pipe(out, slot);
  }
  *left = get_pipe_num_packets(in);
}
