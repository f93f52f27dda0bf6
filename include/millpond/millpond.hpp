#pragma once

// The whole library.

#include "millpond/base/errors.hpp"
#include "millpond/base/execution.hpp"
#include "millpond/base/limits.hpp"
#include "millpond/experiments/ensemble.hpp"
#include "millpond/experiments/papers.hpp"
#include "millpond/experiments/sweep.hpp"
#include "millpond/experiments/word_tasks.hpp"
#include "millpond/parts/activation.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/readout.hpp"
#include "millpond/parts/sorn.hpp"
#include "millpond/parts/spike_analysis.hpp"
#include "millpond/parts/systems.hpp"
#include "millpond/tasks/forecaster.hpp"
#include "millpond/tasks/model_file.hpp"
#include "millpond/tasks/sequence_model.hpp"
