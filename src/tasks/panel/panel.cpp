#include "millpond/tasks/panel.hpp"

#include "base/fields.hpp"

namespace millpond {

void Panel::add(std::string id, ConstView rows, Index first_step) {
  if (ids_.empty()) channels_ = rows.cols;
  Range::count(1, limits::channels).check("the number of columns", rows.cols);
  require(rows.cols == channels_, "series ", id, " has ", rows.cols, " columns, and the others ",
          channels_);
  for (Index t = 0; t < rows.rows; ++t) values_.append_range(rows.row(t));
  starts_.push_back(starts_.back() + rows.rows);
  first_steps_.push_back(first_step);
  ids_.push_back(std::move(id));
}

Value Panel::store() const {
  Matrix places(size(), 2);
  for (Index i = 0; i < size(); ++i) {
    places(i, 0) = real(rows(i).rows);
    places(i, 1) = real(first_steps_[i]);
  }
  return {{"ids", list_of(ids_)},
          {"rows", Matrix(ConstView{values_.data(), starts_.back(), channels_})},
          {"places", places}};
}

Panel Panel::restore(const Value& stored) {
  const Matrix& rows = stored["rows"].matrix();
  const Matrix& places = stored["places"].matrix();
  const Value::List& ids = stored["ids"].list();
  require_shape("the places of the series", places, std::ssize(ids), 2);
  Panel panel;
  panel.values_.reserve(rows.size());
  for (Index i = 0, first = 0; i < places.rows(); ++i) {
    Range::count(0, rows.rows() - first).check("the rows of a series", places(i, 0));
    Range{-1e15, 1e15}.check("the first step of a series", places(i, 1));
    const auto count = static_cast<Index>(places(i, 0));
    panel.add(ids[i].text("an id"), rows.slice_rows(first, count),
              static_cast<Index>(places(i, 1)));
    first += count;
  }
  return panel;
}

}  // namespace millpond
