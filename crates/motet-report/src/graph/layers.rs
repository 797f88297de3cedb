//! A graph in rows, by Sugiyama's method. Edges run down, and each has a cell of its own in every row that it crosses.

use super::point::Point;

/// How often the rows are gone through, down and up again, to order and to place their cells.
const ROUNDS: usize = 8;
const BETWEEN_NODES: f64 = 24.0;
const BESIDE_EDGES: f64 = 12.0;
pub(super) const LOOP_WIDTH: f64 = 20.0;

const ABOVE: usize = 0;
const BELOW: usize = 1;

/// An edge between two nodes, with the size of its label.
pub(super) struct Link {
    pub ends: (usize, usize),
    pub label: Option<Point>,
}

/// A node, or a piece of an edge.
pub(super) struct Cell {
    pub size: Point,
    pub row: usize,
    /// Of its centre.
    pub x: f64,
    pub is_node: bool,
    /// Those above it, and those below.
    neighbours: [Vec<usize>; 2],
}

pub(super) struct Layers {
    /// The nodes come first.
    pub cells: Vec<Cell>,
    pub rows: Vec<Vec<usize>>,
    /// The cells of each link, from the top. The second holds the label. A loop returns from there to its node.
    pub tracks: Vec<Vec<usize>>,
}

/// Each link's upper and lower node. One that would close a cycle is turned round.
fn downward(count: usize, links: &[Link]) -> Vec<(usize, usize)> {
    let mut below = vec![Vec::new(); count];
    let orient = |&Link { ends: (from, to), .. }: &Link| {
        let (mut is_reached, mut open) = (vec![false; count], vec![to]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                open.extend(&below[node]);
            }
        }
        let (upper, lower) = if is_reached[from] { (to, from) } else { (from, to) };
        below[upper].push(lower);
        (upper, lower)
    };
    links.iter().map(orient).collect()
}

/// Nodes stand as high as they can, but one with more edges below than above sinks towards those.
fn ranks(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut ranks, mut neighbours) = (vec![0; count], vec![[Vec::new(), Vec::new()]; count]);
    for &(upper, lower) in edges.iter().filter(|(upper, lower)| upper != lower) {
        neighbours[lower][ABOVE].push(upper);
        neighbours[upper][BELOW].push(lower);
    }
    for sinks in [false, true] {
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for (node, [above, below]) in neighbours.iter().enumerate() {
                let rank = match sinks {
                    false => above.iter().map(|&it| ranks[it] + 1).max(),
                    true => below.iter().map(|&it| ranks[it] - 1).min().filter(|_| below.len() > above.len()),
                };
                if let Some(rank) = rank.filter(|&rank| rank > ranks[node]) {
                    (ranks[node], has_moved) = (rank, true);
                }
            }
        }
    }
    ranks
}

impl Layers {
    pub fn new(sizes: &[Point], links: &[Link]) -> Self {
        let edges = downward(sizes.len(), links);
        let ranks = ranks(sizes.len(), &edges);
        // A rank is followed by a row for labels and loops, if it has any.
        let mut heights = vec![1; ranks.iter().max().map_or(0, |last| last + 1)];
        for (link, &(upper, lower)) in links.iter().zip(&edges) {
            if link.label.is_some() || upper == lower {
                heights[ranks[upper]] = 2;
            }
        }
        let cell = |size, row, is_node| Cell { size, row, x: 0.0, is_node, neighbours: Default::default() };
        let node = |(&size, &rank): (&Point, &usize)| cell(size, heights[..rank].iter().sum(), true);
        let (mut cells, mut tracks): (Vec<_>, _) = (sizes.iter().zip(&ranks).map(node).collect(), Vec::new());
        for (link, &(upper, lower)) in links.iter().zip(&edges) {
            let (first, is_loop, mut track) = (cells[upper].row + 1, upper == lower, vec![upper]);
            for row in first..if is_loop { first + 1 } else { cells[lower].row } {
                let Point { x, y } = link.label.filter(|_| row == first).unwrap_or_default();
                track.push(cells.len());
                cells.push(cell(Point::new(if is_loop { x.max(LOOP_WIDTH) } else { x }, y), row, false));
            }
            track.push(lower);
            for pair in track.windows(2).take(if is_loop { 1 } else { usize::MAX }) {
                cells[pair[0]].neighbours[BELOW].push(pair[1]);
                cells[pair[1]].neighbours[ABOVE].push(pair[0]);
            }
            tracks.push(track);
        }
        let mut layers = Layers { cells, rows: vec![Vec::new(); heights.iter().sum()], tracks };
        layers.fill_rows();
        layers.untangle();
        for (row, side) in (0..ROUNDS).flat_map(|_| sweep(heights.iter().sum())) {
            layers.align(row, side);
        }
        layers
    }

    /// Depth first, which leaves a tree in the order of its edges and without a crossing.
    fn fill_rows(&mut self) {
        let mut is_placed = vec![false; self.cells.len()];
        let mut open: Vec<_> =
            (0..self.cells.len()).rev().filter(|&cell| self.cells[cell].neighbours[ABOVE].is_empty()).collect();
        while let Some(cell) = open.pop() {
            if !std::mem::replace(&mut is_placed[cell], true) {
                self.rows[self.cells[cell].row].push(cell);
                open.extend(self.cells[cell].neighbours[BELOW].iter().rev());
            }
        }
        (0..self.rows.len()).for_each(|row| self.number(row));
    }

    /// While rows are ordered, a cell's `x` is its index.
    fn number(&mut self, row: usize) {
        self.rows[row].iter().enumerate().for_each(|(index, &cell)| self.cells[cell].x = index as f64);
    }

    /// The places of a cell's neighbours on one side, from the left.
    fn beside(&self, cell: usize, side: usize) -> Vec<f64> {
        let mut places: Vec<_> = self.cells[cell].neighbours[side].iter().map(|&it| self.cells[it].x).collect();
        places.sort_by(f64::total_cmp);
        places
    }

    /// Sorts each row by its cells' neighbours, and keeps the order with the fewest crossings.
    fn untangle(&mut self) {
        let mut best = (self.crossings(), self.rows.clone());
        for round in 0..ROUNDS {
            for (row, side) in sweep(self.rows.len()).filter(|_| best.0 > 0) {
                let centre = |&cell: &usize| {
                    let places = Some(self.beside(cell, side)).filter(|places| !places.is_empty())?;
                    Some((places.iter().sum::<f64>() / places.len() as f64, cell))
                };
                let mut sorted: Vec<_> = self.rows[row].iter().filter_map(centre).collect();
                // Cells that tie change places now and then, which gets an order out of a rut.
                if round % 2 == 1 && side == ABOVE {
                    sorted.reverse();
                }
                sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
                let slots = self.rows[row].iter_mut().filter(|cell| !self.cells[**cell].neighbours[side].is_empty());
                slots.zip(sorted).for_each(|(slot, (_, cell))| *slot = cell);
                self.number(row);
            }
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn crossings(&self) -> usize {
        let mut count = 0;
        for row in &self.rows {
            let mut seen = Vec::new();
            for place in row.iter().flat_map(|&cell| self.beside(cell, BELOW)) {
                let index = seen.partition_point(|&other| other <= place);
                count += seen.len() - index;
                seen.insert(index, place);
            }
        }
        count
    }

    /// Puts a row's cells as near to their neighbours as their widths allow: cells that push each other move as a block.
    fn align(&mut self, row: usize, side: usize) {
        /// The first of its cells, their weight, and the weighted sum of where they would have the row start.
        struct Block(usize, f64, f64);
        let (mut blocks, mut offsets) = (Vec::<Block>::new(), Vec::<f64>::new());
        for (index, &id) in self.rows[row].iter().enumerate() {
            let cell = &self.cells[id];
            offsets.push(index.checked_sub(1).map_or(0.0, |before| {
                let left = &self.cells[self.rows[row][before]];
                let gap = if left.is_node && cell.is_node { BETWEEN_NODES } else { BESIDE_EDGES };
                offsets[before] + (left.size.x + cell.size.x) / 2.0 + gap
            }));
            let places = self.beside(id, if cell.neighbours[side].is_empty() { 1 - side } else { side });
            let count = places.len();
            let wish = if count == 0 { 0.0 } else { (places[(count - 1) / 2] + places[count / 2]) / 2.0 };
            // A long edge is kept straight.
            let is_long = !cell.is_node && cell.neighbours[side].iter().any(|&it| !self.cells[it].is_node);
            let weight = if is_long { 8.0 } else { 1.0 };
            let mut block = Block(index, weight, weight * (wish - offsets[index]));
            while let Some(left) = blocks.pop_if(|left| left.2 / left.1 > block.2 / block.1) {
                block = Block(left.0, left.1 + block.1, left.2 + block.2);
            }
            blocks.push(block);
        }
        for (index, &id) in self.rows[row].iter().enumerate() {
            let Block(_, weight, sum) = blocks[blocks.partition_point(|block| block.0 <= index) - 1];
            self.cells[id].x = sum / weight + offsets[index];
        }
    }
}

/// Down the rows and up again, each with the side that has just been done.
fn sweep(rows: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).map(|row| (row, ABOVE)).chain((0..rows).rev().map(|row| (row, BELOW)))
}
